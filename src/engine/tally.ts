import type { Fault } from './faults.ts';

export interface Counts {
  readonly deadLetters: number;
  readonly detoured: number;
  readonly late: number;
  /** The first store that a record came too late for. */
  readonly lateStore: string | undefined;
  /** Upstream tasks that stream time no longer waits for. */
  readonly skippedUpstreams: number;
  /** The first dead letter, for the log. */
  readonly firstFault: Fault | undefined;
}

const none: Counts = {
  deadLetters: 0,
  detoured: 0,
  late: 0,
  lateStore: undefined,
  skippedUpstreams: 0,
  firstFault: undefined,
};

/** Counts what an operator should hear of. It rolls back with the task, so a replay counts nothing twice. */
export class Tally implements Counts {
  deadLetters = 0;
  detoured = 0;
  late = 0;
  lateStore: string | undefined;
  skippedUpstreams = 0;
  firstFault: Fault | undefined;
  #saved = none;

  addDeadLetter(fault: Fault): void {
    this.deadLetters++;
    this.firstFault ??= fault;
  }

  save(): void {
    this.#saved = { ...this };
  }

  rollback(): void {
    Object.assign(this, this.#saved);
  }

  take(): Counts {
    const counts = this.#saved;
    this.#saved = none;
    this.rollback();
    return counts;
  }
}

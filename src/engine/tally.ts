import type { Fault } from './faults.ts';

export interface Counts {
  readonly deadLetters: number;
  readonly detoured: number;
  /** The first dead letter, for the log. */
  readonly firstFault: Fault | undefined;
}

const none: Counts = { deadLetters: 0, detoured: 0, firstFault: undefined };

/** Counts what an operator should hear of. It rolls back with the task, so a replay counts nothing twice. */
export class Tally implements Counts {
  deadLetters = 0;
  detoured = 0;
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

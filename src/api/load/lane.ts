import { limits } from '../../model/limits.ts';

/** How long one lane may hold the thread before probes, commits and the other lanes get their turn. */
const sliceMs = 20;

export interface Job {
  /** Gives a promise, which never rejects, unless it has already answered. */
  run(mayWait: boolean): Promise<void> | undefined;
  refuse(cause: string): void;
}

/**
 * Admits one kind of request. Past `waitingMax` unanswered ones, a request is still tried but may not wait, so
 * those that are stuck on a slow peer or a far position keep no other from its answer. Past twice that, it is refused.
 */
export class Lane {
  readonly #waitingMax: number;
  readonly #queue: { readonly job: Job; readonly since: number }[] = [];
  #waiting = 0;
  #sliceEndsAt: number | undefined;

  constructor(waitingMax: number) {
    this.#waitingMax = waitingMax;
  }

  enter(job: Job): void {
    if (this.#queue.length === 0 && this.#hasTime()) this.#start(job);
    else this.#queue.push({ job, since: performance.now() });
  }

  #start(job: Job): void {
    if (this.#waiting >= 2 * this.#waitingMax) {
      job.refuse('too many requests are waiting');
      return;
    }
    const answered = job.run(this.#waiting < this.#waitingMax);
    if (answered === undefined) return;
    this.#waiting++;
    answered.then(() => this.#waiting--);
  }

  #hasTime(): boolean {
    const now = performance.now();
    if (this.#sliceEndsAt === undefined) {
      this.#sliceEndsAt = now + sliceMs;
      setImmediate(() => this.#nextTurn());
    }
    return now < this.#sliceEndsAt;
  }

  async #nextTurn(): Promise<void> {
    this.#sliceEndsAt = undefined;
    while (this.#queue.length > 0 && this.#hasTime()) {
      const { job, since } = this.#queue.shift() as { job: Job; since: number };
      if (performance.now() - since > limits.turnWaitMsMax) job.refuse('requests arrive faster than they are served');
      else this.#start(job);
      // A job does its work in promises, which have all run by the next tick.
      await new Promise((resolve) => process.nextTick(resolve));
    }
  }
}

import { setImmediate } from 'node:timers/promises';
import { sliceMs } from '../../runtime/pacing.ts';

/** Lets those who ask go on one by one, a slice of time in each turn of the event loop, since lookups share the thread. */
export class Pacer {
  #queue: (() => void)[] = [];
  #isRunning = false;

  turn(): Promise<void> {
    if (!this.#isRunning) void this.#run();
    return new Promise((resolve) => this.#queue.push(resolve));
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    do {
      await setImmediate();
      const endsAt = performance.now() + sliceMs;
      while (this.#queue.length > 0 && performance.now() < endsAt) {
        this.#queue.shift()?.();
        // It does its work in promises, which have all run by the next tick.
        await new Promise((resolve) => process.nextTick(resolve));
      }
    } while (this.#queue.length > 0);
    this.#isRunning = false;
  }
}

/** Runs only so many jobs at once, in the order that they came. */
export class Turns {
  readonly #queue: (() => void)[] = [];
  #free: number;

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#queue.push(resolve));
    try {
      return await job();
    } finally {
      const next = this.#queue.shift();
      if (next === undefined) this.#free++;
      else next();
    }
  }
}

/** Lets so many jobs run at once, and the others in the order that they came. */
export class Slots {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    try {
      return await job();
    } finally {
      const [next] = this.#waiting;
      if (next === undefined) this.#free++;
      else if (this.#waiting.delete(next)) next();
    }
  }
}

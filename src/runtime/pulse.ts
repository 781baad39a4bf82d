/** Wakes whoever waits for something to change. A waiter checks its own condition again. */
export class Pulse {
  readonly #waiters = new Set<() => void>();

  notify(): void {
    for (const wake of this.#waiters) wake();
  }

  /** Resolves at the next `notify`, or rejects with the signal's reason, and then leaves nothing behind. */
  async waitUnless(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        signal.removeEventListener('abort', wake);
        this.#waiters.delete(wake);
        resolve();
      };
      signal.addEventListener('abort', wake);
      this.#waiters.add(wake);
    });
    signal.throwIfAborted();
  }

  /** Resolves at the next `notify`, or after `timeoutMs`. */
  wait(timeoutMs = Number.POSITIVE_INFINITY): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        resolve();
      };
      // Node fires a longer timer at once.
      const timer = timeoutMs < 2 ** 31 ? setTimeout(wake, timeoutMs) : undefined;
      this.#waiters.add(wake);
    });
  }
}

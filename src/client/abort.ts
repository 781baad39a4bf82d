const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `listener` when the signal aborts, or at once if it has, and gives the way to stop listening. Thousands of
 * calls may share a signal, and Node.js warns at its eleventh listener, so each has one.
 */
export function onAbort(signal: AbortSignal | undefined, listener: (reason: unknown) => void): () => void {
  if (signal?.aborted) listener(signal.reason);
  if (signal === undefined || signal.aborted) return () => {};
  const listeners = listenersOf.get(signal) ?? new Set();
  if (!listenersOf.has(signal)) {
    listenersOf.set(signal, listeners);
    signal.addEventListener('abort', () => {
      for (const each of listeners) each();
    });
  }
  const notify = () => listener(signal.reason);
  listeners.add(notify);
  return () => listeners.delete(notify);
}

export type Signals = readonly (AbortSignal | undefined)[];

export function onAnyAbort(signals: Signals, listener: (reason: unknown) => void): () => void {
  const stops = signals.map((signal) => onAbort(signal, listener));
  return () => {
    for (const stop of stops) stop();
  };
}

export function throwIfAnyAborted(signals: Signals): void {
  for (const signal of signals) signal?.throwIfAborted();
}

export async function pause(ms: number, signals: Signals): Promise<void> {
  let wake = () => {};
  const woken = new Promise<void>((resolve) => {
    wake = resolve;
  });
  const timer = setTimeout(wake, ms);
  const stop = onAnyAbort(signals, wake);
  await woken;
  clearTimeout(timer);
  stop();
  throwIfAnyAborted(signals);
}

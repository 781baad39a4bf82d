import { setTimeout as sleep } from 'node:timers/promises';

const pollMs = 100;
/** Only to end a hang: a busy machine takes many times as long as an idle one. */
const patienceMs = 300_000;

export async function until(what: string, isMet: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  for (const deadline = performance.now() + patienceMs; !(await isMet()); await sleep(pollMs, undefined, { signal })) {
    if (performance.now() > deadline) throw new Error(`waited ${patienceMs / 1000} s for ${what}`);
  }
}

/**
 * Starts `work` at a steady pace, without waiting for the earlier calls, so that a stall does not thin out the load.
 * Gives a function that stops it, and waits for the calls under way.
 */
export function steadily(intervalMs: number, work: () => Promise<unknown>): () => Promise<void> {
  const calls = new Set<Promise<unknown>>();
  const timer = setInterval(() => {
    const call = work().finally(() => calls.delete(call));
    calls.add(call);
  }, intervalMs);
  return async () => {
    clearInterval(timer);
    await Promise.all(calls);
  };
}

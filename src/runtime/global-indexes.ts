import { setImmediate } from 'node:timers/promises';
import { StillwellError } from '../model/errors.ts';
import { keyAfter } from '../state/row-source.ts';
import type { Feed } from './global-feed.ts';
import { sliceMs } from './pacing.ts';

/** Indexes the rows that a global table's replica already holds, a slice at a time, before any record is fed to it. */
export async function indexKeptRows({ replica, indexes, signal, onUnfit }: Feed): Promise<void> {
  for (let from = indexes.isEmpty ? undefined : ''; from !== undefined; ) {
    const rows = replica.range({ from, below: null, reverse: false });
    const sliceEndsAt = performance.now() + sliceMs;
    from = undefined;
    for (const [key, { value }] of rows) {
      try {
        indexes.set(key, value);
      } catch (error) {
        if (!(error instanceof StillwellError)) throw error;
        onUnfit(undefined, error);
      }
      if (performance.now() < sliceEndsAt) continue;
      from = keyAfter(key);
      break;
    }
    await setImmediate();
    signal.throwIfAborted();
  }
}

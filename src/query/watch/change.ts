import type { StoreKey } from '../../model/codec.ts';
import type { Row } from '../../model/record.ts';
import type { WatchEvent, WindowedWatchEvent } from '../../model/watch-event.ts';
import type { Windowed } from '../../model/window.ts';
import type { StorePlan } from '../../plan/plan.ts';

/** A place in one partition of a changelog. */
export interface Place {
  readonly offset: number;
  /** All that lies from `offset` on was written after this time, which tells whether its tombstones are still there. */
  readonly sinceMs: number;
}

/** A changelog's record or a snapshot's row. All who follow a feed share one, so nobody may change it. */
export interface Change extends Row, Place {
  readonly type: 'change';
  readonly key: StoreKey;
  readonly partition: number;
  /** Its memory, with room for `frame`. */
  readonly bytes: number;
  /** How many watchers hold it. */
  holders: number;
  /** As it is sent, kept by the first who sends it. */
  frame: string | Uint8Array | undefined;
}

export type Step =
  Change | { readonly type: 'ready'; readonly stale: boolean } | { readonly type: 'reset'; readonly reason: string };

const changeOverheadBytes = 200;

export function changeOf(key: StoreKey, row: Row, partition: number, offset: number, sinceMs: number): Change {
  const { value, timestamp } = row;
  const bytes = changeOverheadBytes + 2 * (key.length + (value?.length ?? 0));
  return { type: 'change', key, value, timestamp, partition, offset, sinceMs, bytes, holders: 0, frame: undefined };
}

type Unnamed<Event> = Event extends unknown ? Omit<Event, 'id'> : never;

/** Decodes afresh, so that whoever gets the value may keep and change it. */
export function eventOf(store: StorePlan, step: Step): Unnamed<WatchEvent | WindowedWatchEvent> {
  if (step.type !== 'change') return step;
  const key = store.rowKey.order.decode(step.key);
  const row = store.windows === undefined ? { key } : (key as Windowed);
  const rest = { timestamp: step.timestamp, ...(store.isScattered && { partition: step.partition }) };
  if (step.value === null) return { type: 'delete', ...row, ...rest };
  return { type: 'row', ...row, value: store.value.restore(step.value), ...rest };
}

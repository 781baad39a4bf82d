import { scanRange } from '../../engine/indexes/scan-range.ts';
import type { StoreKey } from '../../model/codec.ts';
import { StillwellError } from '../../model/errors.ts';
import type { WatchFilter } from '../../model/watch-event.ts';
import type { StorePlan } from '../../plan/plan.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { rangeOfKeys } from '../../state/key-range.ts';
import type { KeyRange } from '../../state/row-source.ts';
import { partitionOf } from '../ask-keys.ts';

/** The rows that a watch is about. */
export interface Scope {
  readonly range: KeyRange;
  /** If they are one key's: what they start with. */
  readonly head: StoreKey | undefined;
  /** If one partition has them all. */
  readonly home: number | undefined;
}

export function scopeOf(runtime: Runtime, store: StorePlan, { key, prefix, from, to }: WatchFilter): Scope {
  if (key === undefined) return { range: scanRange(store, { prefix, from, to }), head: undefined, home: undefined };
  const [other] = Object.entries({ prefix, from, to }).find(([, bound]) => bound !== undefined) ?? [];
  if (other !== undefined) throw new StillwellError('BAD_REQUEST', `key does not go with ${other}; give one of them`);
  const range = rangeOfKeys(store.key, { from: key, to: key }, store.windows !== undefined);
  // A processor or a global table's producer may have put the key on any partition.
  const isHomed = !store.isScattered && store.kind !== 'global';
  return { range, head: range.from, home: isHomed ? partitionOf(runtime, store, key) : undefined };
}

export function partitionsOf({ home }: Scope, count: number): number[] {
  return home === undefined ? Array.from({ length: count }, (_, partition) => partition) : [home];
}

export function includes({ range: { from, below } }: Scope, key: StoreKey): boolean {
  return key >= from && (below === null || key < below);
}

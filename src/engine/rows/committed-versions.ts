import type { Fields } from '../../model/codecs/internal.ts';
import { headOf } from '../../model/key-layout.ts';
import type { Payload } from '../../model/payload.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import { type StoreSpec, streamTimeRegister, versionKey } from '../../plan/stores.ts';
import type { RowSource } from '../../state/row-source.ts';
import type { Stamped } from '../operator.ts';

/** One partition of a versioned store, as committed. */
export interface CommittedVersions {
  readonly spec: StoreSpec;
  readonly latest: RowSource;
  /** The rows of its aside. */
  readonly history: RowSource;
  readonly registers: ReadonlyMap<string, number>;
}

/** Before this time, only a key's latest version is known. */
export function horizonOf({ spec, registers }: CommittedVersions): number {
  return (registers.get(streamTimeRegister(spec.name)) ?? -1) - (spec.historyMs as number);
}

/** A key's versions from the one that held at `asOf` back, newest first. A tombstone's value is null. */
export function* versionsOf(
  store: CommittedVersions,
  key: unknown,
  asOf = Number.POSITIVE_INFINITY,
): Generator<Stamped> {
  const { spec, latest, history } = store;
  const storeKey = storeKeyOf(spec.key, key);
  const row = latest.get(storeKey);
  if (row?.value != null && row.timestamp <= asOf)
    yield { value: spec.value.restore(row.value), timestamp: row.timestamp };
  if (asOf < horizonOf(store)) return;
  const head = headOf(storeKey);
  for (const [, { value, timestamp }] of history.range({
    from: versionKey(head, 0),
    below: versionKey(head, asOf + 1),
    reverse: true,
  })) {
    yield { value: ((spec.aside as StoreSpec).value.restore(value as Payload) as Fields)[0], timestamp };
  }
}

import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import { timeKey } from '../../model/key-layout.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import type { OpenStore, Reading } from '../../state/open-store.ts';
import type { Register } from '../checkpoint.ts';
import type { Context } from '../context.ts';
import { Timeline } from '../time/timeline.ts';

/** A stream's recent records, by key, then by time, then by arrival. */
export class KeptRecords {
  readonly store: OpenStore<Fields>;
  readonly #expiring: Timeline;
  readonly #serial: Register;

  /** `expiredUpTo` gives the last timestamp that is no longer needed. */
  constructor(context: Context, spec: StoreSpec, expiredUpTo: () => number) {
    this.store = context.store(spec);
    this.#serial = context.registers.get(`serial:${spec.name}`, 0);
    this.#expiring = new Timeline(context, spec, 'e');
    this.#expiring.onDue(expiredUpTo, ({ id }) => void this.store.put(id, null));
  }

  /** Gives the row's key, which ends in its serial number. */
  add(head: StoreKey, timestamp: number, fields: Fields): StoreKey {
    const key = `r${head}${timeKey(timestamp)}${timeKey(this.#serial.value++)}`;
    this.store.put(key, fields, timestamp);
    this.#expiring.add(timestamp, key);
    return key;
  }

  /** Copies of a key's records, both bounds included. */
  between(head: StoreKey, from: number, to: number): Reading<Fields>[] {
    if (to < from) return [];
    return this.store.read({ from: `r${head}${timeKey(from)}`, below: `r${head}${timeKey(to + 1)}`, reverse: false });
  }
}

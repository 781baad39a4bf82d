import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import { copierFor } from '../../model/copy.ts';
import { headOf, splitHead } from '../../model/key-layout.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import { type StoreSpec, versionKey } from '../../plan/stores.ts';
import type { OpenStore } from '../../state/open-store.ts';
import type { Context } from '../context.ts';
import type { Stamped } from '../operator.ts';
import { type Clock, clockOf } from '../time/clock.ts';
import { Timeline } from '../time/timeline.ts';
import { lastTimeOf } from './window-rows.ts';

export type Written = { readonly kind: 'latest'; readonly old: unknown } | { readonly kind: 'earlier' | 'too-old' };

export function versionedRowsOf(context: Context, spec: StoreSpec): VersionedRows {
  return context.shared('rows', spec.name, () => new VersionedRows(context, spec));
}

/** The store has each key's latest value. Its aside has the earlier versions, and every tombstone. */
export class VersionedRows {
  readonly clock: Clock;
  readonly #spec: StoreSpec;
  readonly #latest: OpenStore<unknown>;
  readonly #history: OpenStore<Fields>;
  /** One for each version: once that is past the horizon, the one before it answers nothing any more. */
  readonly #timers: Timeline;
  readonly #copy: (value: unknown) => unknown;

  constructor(context: Context, spec: StoreSpec) {
    this.#spec = spec;
    this.#copy = copierFor(spec.value);
    this.clock = clockOf(context, spec.name);
    this.#latest = context.store(spec);
    this.#history = context.store(spec.aside as StoreSpec);
    this.#timers = new Timeline(context, spec.aside as StoreSpec, 't', spec.name);
    this.#timers.onDue(
      () => this.#horizon,
      ({ time, id }) => this.#forgetBefore(id, time),
    );
  }

  /** Before the horizon, only a key's latest version is known. */
  get(key: unknown, asOf = Number.POSITIVE_INFINITY): Stamped | undefined {
    const storeKey = storeKeyOf(this.#spec.key, key);
    const { value, timestamp } = this.#latest.cell(storeKey);
    if (value !== null && timestamp <= asOf) return { value: this.#copy(value), timestamp };
    if (asOf < this.#horizon) return undefined;
    const version = this.#versionAt(headOf(storeKey), asOf);
    return version?.value == null ? undefined : version;
  }

  write(key: unknown, value: unknown, timestamp: number): Written {
    const cell = this.#latest.cell(storeKeyOf(this.#spec.key, key));
    const head = headOf(cell.key);
    this.clock.observe(timestamp);
    if (timestamp < this.#horizon) return { kind: 'too-old' };
    this.#timers.add(timestamp, head);
    const old = cell.value;
    const latest = old === null ? this.#versionAt(head, Number.POSITIVE_INFINITY) : cell;
    if (latest !== undefined && timestamp < latest.timestamp) {
      this.#history.put(versionKey(head, timestamp), [value], timestamp);
      return { kind: 'earlier' };
    }
    if (old !== null && cell.timestamp < timestamp) {
      this.#history.put(versionKey(head, cell.timestamp), [old], cell.timestamp);
    }
    if (value === null) this.#history.put(versionKey(head, timestamp), [null], timestamp);
    else if (old === null && latest?.timestamp === timestamp) this.#history.put(versionKey(head, timestamp), null);
    this.#latest.write(cell, value, timestamp);
    return { kind: 'latest', old };
  }

  get #horizon(): number {
    return this.clock.now - (this.#spec.historyMs as number);
  }

  #versionAt(head: StoreKey, time: number): Stamped | undefined {
    const [row] = this.#history.read(
      { from: versionKey(head, 0), below: versionKey(head, time + 1), reverse: true },
      1,
    );
    return row && { value: row.value[0], timestamp: lastTimeOf(row.key) };
  }

  #forgetBefore(head: StoreKey, time: number): undefined {
    const before = this.#versionAt(head, time - 1);
    if (before !== undefined) this.#history.put(versionKey(head, before.timestamp), null);
    const isDeleted = this.#latest.cell(splitHead(head)[0]).value === null;
    if (isDeleted && this.#versionAt(head, Number.POSITIVE_INFINITY)?.timestamp === time) {
      this.#history.put(versionKey(head, time), null);
    }
  }
}

import { checkOptions } from '../dsl/checks.ts';
import { versionsOf } from '../engine/rows/committed-versions.ts';
import { StillwellError } from '../model/errors.ts';
import type { Payload } from '../model/payload.ts';
import type { KeyBounds, StoredRow, StoredWindow } from '../model/processor.ts';
import { storeKeyOf } from '../model/store-key.ts';
import { checkTimestamp } from '../model/timestamp.ts';
import type { Windowed } from '../model/window.ts';
import type { StorePlan } from '../plan/plan.ts';
import { lateRegister, type StoreSpec } from '../plan/stores.ts';
import { rangeOfKeys } from '../state/key-range.ts';
import type { RowSource } from '../state/row-source.ts';
import type { SimulatedTask, Simulation } from './simulation.ts';

/** A store's committed rows, over all its partitions. A windowed store has a row for each window. */
export class TestStore<K, V, IsWindowed extends boolean = boolean> {
  readonly #store: StorePlan;
  readonly #partitions: readonly Pick<SimulatedTask, 'rows' | 'registers'>[];

  constructor({ tasks, globals }: Simulation, store: StorePlan) {
    this.#store = store;
    this.#partitions =
      store.kind === 'global'
        ? [{ rows: globals, registers: new Map() }]
        : tasks.filter(({ rows }) => rows.has(store.name));
  }

  /** How many records came too late for it. */
  get late(): number {
    return this.#partitions.reduce(
      (sum, { registers }) => sum + (registers.get(lateRegister(this.#store.name)) ?? 0),
      0,
    );
  }

  /** A key's value: of a windowed store, its latest window's, and of a versioned one, that which held at `asOf`. */
  get(key: K, options?: { readonly asOf?: number }): V | undefined {
    const spec = this.#store;
    const { asOf } = checkOptions(options, ['asOf'], 'get()');
    // A scan would take a missing key for no bound.
    storeKeyOf(spec.key, key);
    if (asOf !== undefined && spec.kind !== 'versioned') {
      throw new StillwellError(
        'BAD_REQUEST',
        `store ${spec.name} has no versions; give its table a history to use asOf`,
      );
    }
    if (asOf !== undefined) checkTimestamp(asOf);
    if (spec.kind !== 'versioned') return this.scan({ from: key, to: key }).at(-1)?.value;
    const [version] = this.#partitions.flatMap(({ rows, registers }) => {
      const latest = rows.get(spec.name) as RowSource;
      const history = rows.get((spec.aside as StoreSpec).name) as RowSource;
      return [...versionsOf({ spec, latest, history, registers }, key, asOf)];
    });
    return (version?.value ?? undefined) as V | undefined;
  }

  /** In key order, and then by window. */
  scan(bounds?: KeyBounds<K>): (IsWindowed extends true ? StoredWindow<K, V> : StoredRow<K, V>)[];
  scan(bounds: KeyBounds<K> = {}): unknown[] {
    const { name, key, rowKey, value: codec, windows } = this.#store;
    checkOptions(bounds, ['from', 'to', 'prefix', 'reverse'], 'scan()');
    const range = { ...rangeOfKeys(key, bounds, windows !== undefined), reverse: false };
    const found = this.#partitions
      .flatMap(({ rows }) => [...(rows.get(name) as RowSource).range(range)])
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([storeKey, { value, timestamp }]) => {
        const decoded = rowKey.order.decode(storeKey);
        return {
          ...(windows ? (decoded as Windowed) : { key: decoded }),
          value: codec.restore(value as Payload),
          timestamp,
        };
      });
    return bounds.reverse ? found.reverse() : found;
  }
}

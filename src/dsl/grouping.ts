import type { AnyCodec } from '../model/codec.ts';
import { countCodec } from '../model/codecs/index.ts';
import type { Duration } from '../model/duration.ts';
import { checkName } from '../plan/names.ts';
import type { Adder, Fold, Windows } from '../plan/nodes.ts';
import { internalStore, windowed } from '../plan/stores.ts';
import { checkCallback, checkChoice, checkCodec, checkOptions } from './checks.ts';
import type { Flow, GivenCodecs } from './flow.ts';
import { type GivenStore, isTimedStore, storeOptions, storeSpec } from './stores.ts';
import { shapeOf } from './windows.ts';

export interface GroupOptions {
  /** Names the repartition topic. Without it, each store downstream gets its own, named after the store. */
  readonly name?: string;
  /** The repartition topic's partitions, when it is created. The default is its input's count. */
  readonly partitions?: number;
}

export const groupOptions = ['key', 'value', 'name', 'partitions'];

/** Records that are about to be aggregated. */
export interface Grouping {
  readonly key: AnyCodec;
  readonly valueCodec: (where: string) => AnyCodec;
  readonly defaultValue: AnyCodec | undefined;
  /** The records on their keys' partitions, through a topic of this name if they must move and have none. */
  readonly flowFor: (name: string, key: AnyCodec) => Flow;
}

export function group(from: Flow, given: GivenCodecs & GroupOptions, where: string): Grouping {
  const key = from.codec('key', given, where);
  let shared: Flow | undefined;
  return {
    key,
    valueCodec: (user) => from.codec('value', given, user),
    defaultValue: from.graph.defaults.value,
    flowFor(name, storeKey) {
      if (given.name === undefined || !from.movesKeys(given))
        return from.keyed(name, { ...given, key: storeKey }, where);
      shared ??= from.repartition(given.name, given, where);
      return shared.keyed(name, { key: storeKey }, where);
    },
  };
}

export interface GivenAggregation extends GivenStore, GivenCodecs {
  readonly initial?: unknown;
  readonly add?: unknown;
  readonly subtract?: unknown;
  readonly merge?: unknown;
  readonly retention?: Duration | undefined;
  readonly emit?: 'update' | 'close' | undefined;
  readonly late?: string | undefined;
}

/** What is aggregated: one grouping or several, of a stream or of a table, in windows or not. */
export class Aggregator {
  readonly #groupings: readonly [Grouping, ...Grouping[]];
  readonly #over: 'stream' | 'table' | Windows;

  constructor(groupings: readonly [Grouping, ...Grouping[]], over: 'stream' | 'table' | Windows) {
    this.#groupings = groupings;
    this.#over = over;
  }

  count(options: object): Flow {
    return this.#build([{ kind: 'count' }], this.#check(options, [], 'count()'), countCodec);
  }

  reduce(add: unknown, subtract: unknown, options: object): Flow {
    const given = this.#check(options, ['value'], 'reduce()');
    const fold: Fold = {
      kind: 'reduce',
      add: checkCallback<Adder>(add, 'reduce()'),
      subtract: this.#over === 'table' ? checkCallback<Adder>(subtract, 'the subtractor of reduce()') : undefined,
    };
    return this.#build(
      [fold],
      given,
      checkCodec(given.value ?? this.#groupings[0].valueCodec('reduce()'), 'value', 'reduce()'),
    );
  }

  /** A cogroup has been given its adders already. */
  aggregate(options: object, adders?: readonly Adder[]): Flow {
    const over = this.#over;
    const own = [
      ...(adders ? [] : ['add']),
      ...(over === 'table' ? ['subtract'] : []),
      ...(typeof over === 'object' && over.kind === 'session' ? ['merge'] : []),
    ];
    const given = this.#check(options, ['value', 'initial', ...own], 'aggregate()');
    const callback = <F>(name: keyof GivenAggregation): F => checkCallback<F>(given[name], `${name} of aggregate()`);
    const shared = {
      kind: 'aggregate',
      initial: callback<() => unknown>('initial'),
      subtract: own.includes('subtract') ? callback<Adder>('subtract') : undefined,
      merge: own.includes('merge') ? callback<Adder>('merge') : undefined,
    } as const;
    const folds = (adders ?? [callback<Adder>('add')]).map((add): Fold => ({ ...shared, add }));
    return this.#build(
      folds,
      given,
      checkCodec(given.value ?? this.#groupings[0].defaultValue, 'value', 'aggregate()'),
    );
  }

  #check(options: object, own: readonly string[], where: string): GivenAggregation {
    const over = this.#over;
    const bounds = over === 'table' ? [] : over === 'stream' ? ['expiry'] : ['retention', 'emit', 'late'];
    return checkOptions(options, [...storeOptions, ...own, ...bounds], where);
  }

  #build(folds: readonly Fold[], given: GivenAggregation, value: AnyCodec): Flow {
    const where = `${folds[0]?.kind}()`;
    const [{ key }] = this.#groupings;
    const store = storeSpec(given, key, value, where);
    const [first, ...others] = this.#groupings.map((grouping, port) =>
      grouping.flowFor(port === 0 ? store.name : `${store.name}-${port + 1}`, key),
    ) as [Flow, ...Flow[]];
    const windows = this.#over;
    if (typeof windows === 'string') {
      const kind = windows === 'table' ? 'table-aggregate' : 'aggregate';
      return first.with(others, { kind, folds, stores: [store], isTimed: isTimedStore(store), key, value }, where);
    }

    const rows = windowed(store, shapeOf(windows, store.name, given.retention, where));
    const inputCodecs = (): AnyCodec[] => this.#groupings.map(({ valueCodec }) => valueCodec(where));
    const kept = windows.kind === 'sliding' ? [internalStore(`${store.name}-records`, ...inputCodecs())] : [];
    const emitsOnClose = checkChoice(given.emit, ['update', 'close'], `emit of ${where}`) === 'close';
    const result = first.with(
      others,
      {
        kind: 'window-aggregate',
        windows,
        folds,
        emitsOnClose,
        stores: [rows, ...kept],
        isTimed: true,
        key: rows.rowKey,
        value,
      },
      where,
    );
    if (given.late === undefined) return result;
    const topic = checkName(given.late, `the late topic of ${where}`);
    for (const [port, value] of inputCodecs().entries())
      result.to({ kind: 'sink', outlet: 1 + port, topic, key, value });
    return result;
  }
}

import type { AnyCodec } from '../model/codec.ts';
import { countCodec } from '../model/codecs/index.ts';
import type { Adder, Fold } from '../plan/nodes.ts';
import { checkCallback, checkCodec, checkOptions } from './checks.ts';
import { type Flow, type GivenCodecs, type GivenStore, storeOptions, storeSpec } from './flow.ts';
import { Table } from './table.ts';
import type { CodecOption, Codecs, Knowing, StoreNamed, StoreOptions, ValueOption } from './types.ts';

export interface GroupOptions {
  /** Names the repartition topic. Without it, each store downstream gets its own, named after the store. */
  readonly name?: string;
  /** The repartition topic's partitions, when it is created. The default is its input's count. */
  readonly partitions?: number;
}

export interface Grouping {
  readonly key: AnyCodec;
  readonly valueCodec: (where: string) => AnyCodec;
  readonly defaultValue: AnyCodec | undefined;
  /** The records on their keys' partitions, for the store of this name. */
  readonly flowFor: (store: string) => Flow;
}

export function group(from: Flow, options: object | undefined, where: string): Grouping {
  const given: GivenCodecs & GroupOptions = checkOptions(options, ['key', 'value', 'name', 'partitions'], where);
  let shared: Flow | undefined;
  return {
    key: from.codec('key', given, where),
    valueCodec: (user) => from.codec('value', given, user),
    defaultValue: from.graph.defaults.value,
    flowFor(store) {
      if (given.name === undefined || !from.movesKeys(given)) return from.keyed(store, given, where);
      shared ??= from.repartition(given.name, given, where);
      return shared;
    },
  };
}

export interface Aggregation<K, V, A> {
  readonly initial: () => A;
  /** Gives the new aggregate. It may change the old one and return that. */
  readonly add: (aggregate: A, value: V, key: K) => NoInfer<A>;
}

type Result<K, A, C extends Codecs, Name extends string> = Table<
  K,
  A,
  Knowing<C, 'key' | 'value'>,
  StoreNamed<Name, K, A>
>;

/** A stream on its keys' partitions, ready to be aggregated. Null values are dropped. */
export class GroupedStream<K, V, C extends Codecs = Codecs> {
  readonly #grouping: Grouping;

  constructor(grouping: Grouping) {
    this.#grouping = grouping;
  }

  count<Name extends string = never>(options: StoreOptions<Name>): Result<K, number, C, Name> {
    return this.#fold({ kind: 'count' }, checkOptions(options, storeOptions, 'count()'), countCodec);
  }

  /** A key's first value starts its aggregate. */
  reduce<Name extends string = never>(
    add: (aggregate: NonNullable<V>, value: NonNullable<V>, key: K) => NonNullable<V>,
    options: StoreOptions<Name> & CodecOption<'value', V, C>,
  ): Result<K, NonNullable<V>, C, Name>;
  reduce(add: unknown, options: GivenStore & GivenCodecs): unknown {
    const given = checkOptions(options, [...storeOptions, 'value'], 'reduce()');
    const value = checkCodec(given.value ?? this.#grouping.valueCodec('reduce()'), 'value', 'reduce()');
    return this.#fold({ kind: 'reduce', add: checkCallback<Adder>(add, 'reduce()') }, given, value);
  }

  aggregate<A extends C['value'], Name extends string = never>(
    options: StoreOptions<Name> & { readonly value?: undefined } & Aggregation<K, NonNullable<V>, A>,
  ): Result<K, A, C, Name>;
  aggregate<A, Name extends string = never>(
    options: StoreOptions<Name> & ValueOption<A> & Aggregation<K, NonNullable<V>, NoInfer<A>>,
  ): Result<K, NonNullable<A>, C, Name>;
  aggregate(options: GivenStore & GivenCodecs & { initial: unknown; add: unknown }): unknown {
    const given = checkOptions(options, [...storeOptions, 'value', 'initial', 'add'], 'aggregate()');
    const initial = checkCallback<() => unknown>(given.initial, 'initial of aggregate()');
    const add = checkCallback<Adder>(given.add, 'add of aggregate()');
    const value = checkCodec(given.value ?? this.#grouping.defaultValue, 'value', 'aggregate()');
    return this.#fold({ kind: 'aggregate', initial, add }, given, value);
  }

  #fold<A, Name extends string>(fold: Fold, given: GivenStore, value: AnyCodec): Result<K, A, C, Name> {
    const { key, flowFor } = this.#grouping;
    const store = storeSpec(given, key, value, `${fold.kind}()`);
    return new Table(flowFor(store.name).to({ kind: 'aggregate', fold, stores: [store], key, value }));
  }
}

import { Aggregator } from './aggregator.ts';
import { CogroupedStream } from './cogrouped-stream.ts';
import type { Grouping } from './grouping.ts';
import type { ExpiryOption } from './stores.ts';
import { Table } from './table.ts';
import type { Aggregated, Aggregation, AnyCodecs, CodecOption, Codecs, Fold, Or, StoreOptions } from './types.ts';
import { WindowedStream } from './windowed-stream.ts';
import { planOfWindows, type Windows } from './windows.ts';

/** The key under which a grouped stream keeps its records, out of users' sight. */
export const grouping = Symbol('grouping');

/**
 * A stream on its keys' partitions, ready to be aggregated. Null values are dropped.
 * @ts-expect-error One that knows more can stand for one that knows less, which the compiler cannot derive. */
export class GroupedStream<K, V, in C extends AnyCodecs = Codecs> {
  readonly [grouping]: Grouping;
  readonly #aggregator: Aggregator;

  constructor(grouped: Grouping) {
    this[grouping] = grouped;
    this.#aggregator = new Aggregator([grouped], 'stream');
  }

  count<Name extends string = never>(
    options: StoreOptions<Name, K, number> & ExpiryOption<K, number>,
  ): Aggregated<K, number, C, Name> {
    return new Table(this.#aggregator.count(options));
  }

  /** A key's first value starts its aggregate. */
  reduce<Name extends string = never>(
    add: Fold<K, NonNullable<V>, NonNullable<V>>,
    options: StoreOptions<Name, K, V> & CodecOption<'value', V, C> & ExpiryOption<K, NonNullable<V>>,
  ): Aggregated<K, NonNullable<V>, C, Name> {
    return new Table(this.#aggregator.reduce(add, undefined, options));
  }

  aggregate<A = never, I = never, Name extends string = never>(
    options: StoreOptions<Name, K, Or<A, I>> &
      Aggregation<K, NonNullable<V>, A, I, C> &
      ExpiryOption<K, NonNullable<Or<A, I>>>,
  ): Aggregated<K, NonNullable<Or<A, I>>, C, Name> {
    return new Table(this.#aggregator.aggregate(options));
  }

  windowedBy<Kind extends Windows['kind']>(windows: Windows<Kind>): WindowedStream<K, V, C, Kind> {
    return new WindowedStream(new Aggregator([this[grouping]], planOfWindows(windows)));
  }

  /** Begins one aggregate over several streams. Name the aggregate's type here. */
  cogroup<A>(add: Fold<K, NonNullable<V>, A>): CogroupedStream<K, A, C> {
    return new CogroupedStream<K, A, C>([]).cogroup(this, add);
  }
}

import type { Duration } from '../model/duration.ts';
import type { Windowed } from '../model/window.ts';
import type { Aggregator } from './aggregator.ts';
import { Table } from './table.ts';
import type { Aggregated, Aggregation, AnyCodecs, CodecOption, Codecs, Fold, Or, StoreOptions } from './types.ts';
import type { Windows } from './windows.ts';

export type WindowedOptions<Name extends string, K, V> = StoreOptions<Name, Windowed<K>, V> & {
  /** How far behind the latest window the store keeps others. The default is a day longer than a window is open. */
  readonly retention?: Duration;
  /** `'close'` emits each window once, when it closes. The store shows every update either way. */
  readonly emit?: 'update' | 'close';
  /** A topic for the records that come too late for any window. */
  readonly late?: string;
};

/** Sessions that a record bridges become one, oldest first. */
export type MergeOption<K, A, Kind> = Kind extends 'session'
  ? { readonly merge: Fold<K, NoInfer<A>, NoInfer<A>> }
  : unknown;

/**
 * A grouped stream in windows. As in Kafka Streams, all but sliding windows take null values in.
 * @ts-expect-error One that knows more can stand for one that knows less, which the compiler cannot derive. */
export class WindowedStream<K, V, in C extends AnyCodecs = Codecs, Kind extends Windows['kind'] = 'window'> {
  readonly #aggregator: Aggregator;

  constructor(aggregator: Aggregator) {
    this.#aggregator = aggregator;
  }

  count<Name extends string = never>(
    options: WindowedOptions<Name, K, number>,
  ): Aggregated<Windowed<K>, number, C, Name> {
    return new Table(this.#aggregator.count(options));
  }

  reduce<Name extends string = never>(
    add: Fold<K, V, NonNullable<V>>,
    options: WindowedOptions<Name, K, V> & CodecOption<'value', V, C>,
  ): Aggregated<Windowed<K>, NonNullable<V>, C, Name> {
    return new Table(this.#aggregator.reduce(add, undefined, options));
  }

  aggregate<A = never, I = never, Name extends string = never>(
    options: WindowedOptions<Name, K, Or<A, I>> & Aggregation<K, V, A, I, C> & MergeOption<K, Or<A, I>, Kind>,
  ): Aggregated<Windowed<K>, NonNullable<Or<A, I>>, C, Name> {
    return new Table(this.#aggregator.aggregate(options));
  }
}

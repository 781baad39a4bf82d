import type { Windowed } from '../model/window.ts';
import { invalidApp } from '../plan/names.ts';
import type { Adder, Windows as WindowsPlan } from '../plan/nodes.ts';
import { Aggregator } from './aggregator.ts';
import { checkCallback } from './checks.ts';
import { type GroupedStream, grouping } from './grouped-stream.ts';
import type { Grouping } from './grouping.ts';
import type { ExpiryOption } from './stores.ts';
import { Table } from './table.ts';
import type { Aggregated, AnyCodecs, CodecOption, Codecs, Fold, Knowing, StoreOptions } from './types.ts';
import type { MergeOption, WindowedOptions } from './windowed-stream.ts';
import { planOfWindows, type Windows } from './windows.ts';

interface Member {
  readonly grouped: Grouping;
  readonly add: Adder;
}

type Start<A, C extends AnyCodecs> = { readonly initial: () => A } & CodecOption<'value', A, Knowing<C, never>>;

export interface WindowedCogroup<K, A, C extends AnyCodecs, Kind> {
  aggregate<Name extends string = never>(
    options: WindowedOptions<Name, K, A> & Start<A, C> & MergeOption<K, A, Kind>,
  ): Aggregated<Windowed<K>, A, C, Name>;
}

/**
 * Several grouped streams, each with its own way into one aggregate.
 * @ts-expect-error One that knows more can stand for one that knows less, which the compiler cannot derive. */
export class CogroupedStream<K, A, in C extends AnyCodecs = Codecs> {
  readonly #members: readonly Member[];

  constructor(members: readonly Member[]) {
    this.#members = members;
  }

  cogroup<V, C2 extends AnyCodecs>(
    stream: GroupedStream<K, V, C2>,
    add: Fold<K, NonNullable<V>, A>,
  ): CogroupedStream<K, A, C> {
    const grouped = stream?.[grouping];
    if (grouped === undefined) throw invalidApp('cogroup() needs a grouped stream; call groupByKey() on it first');
    return new CogroupedStream([...this.#members, { grouped, add: checkCallback<Adder>(add, 'cogroup()') }]);
  }

  aggregate<Name extends string = never>(
    options: StoreOptions<Name, K, A> & Start<A, C> & ExpiryOption<K, A>,
  ): Aggregated<K, A, C, Name> {
    return this.#aggregate(options, 'stream');
  }

  /** Its adders also get null values, unless the windows are sliding. */
  windowedBy<Kind extends Windows['kind']>(windows: Windows<Kind>): WindowedCogroup<K, A, C, Kind> {
    const plan = planOfWindows(windows);
    return { aggregate: (options) => this.#aggregate(options, plan) };
  }

  #aggregate<Key, Name extends string>(options: object, over: 'stream' | WindowsPlan): Aggregated<Key, A, C, Name> {
    const groupings = this.#members.map(({ grouped }) => grouped) as [Grouping, ...Grouping[]];
    return new Table(
      new Aggregator(groupings, over).aggregate(
        options,
        this.#members.map(({ add }) => add),
      ),
    );
  }
}

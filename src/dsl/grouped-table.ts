import { fieldsCodec } from '../model/codecs/internal.ts';
import type { Callback } from '../plan/nodes.ts';
import { Aggregator } from './aggregator.ts';
import { checkCallback, checkCodec, checkOptions } from './checks.ts';
import type { Flow, GivenCodecs } from './flow.ts';
import { type GroupOptions, group, groupOptions } from './grouping.ts';
import { Table } from './table.ts';
import { checkKnowsOldRows } from './table-joins.ts';
import type { Aggregated, Aggregation, AnyCodecs, CodecFor, Codecs, Fold, Or, StoreOptions } from './types.ts';

type Subtraction<K, V, A> = {
  /** Takes back what `add` did for a row that has since changed or gone. */
  readonly subtract: Fold<K, V, A>;
};

/** A table's rows under new keys. A group that has lost its last row stays, with what subtraction left. */
export class GroupedTable<K, V, in C extends AnyCodecs = Codecs> {
  readonly #aggregator: Aggregator;

  constructor(table: Flow, selector: unknown, options: object | undefined) {
    const where = 'groupBy()';
    const given: GivenCodecs & GroupOptions = checkOptions(options, groupOptions, where);
    const callback = checkCallback<Callback>(selector, where);
    checkKnowsOldRows(table, where);
    const key = checkCodec(given.key ?? table.graph.defaults.key, 'key', where);
    const row = table.codec('value', given, where);
    const value = fieldsCodec(row, row);
    const changes = table.to({ kind: 'table-group', callback, where, key, value }, {});
    this.#aggregator = new Aggregator([{ ...group(changes, { ...given, key, value }, where), value: row }], 'table');
  }

  count<Name extends string = never>(options: StoreOptions<Name, K, number>): Aggregated<K, number, C, Name> {
    return new Table(this.#aggregator.count(options));
  }

  reduce<Name extends string = never>(
    add: Fold<K, V, V>,
    subtract: Fold<K, V, V>,
    options: StoreOptions<Name, K, V> & { readonly value?: CodecFor<V> },
  ): Aggregated<K, V, C, Name> {
    return new Table(this.#aggregator.reduce(add, subtract, options));
  }

  aggregate<A = never, I = never, Name extends string = never>(
    options: StoreOptions<Name, K, Or<A, I>> & Aggregation<K, V, A, I, C> & Subtraction<K, V, NoInfer<Or<A, I>>>,
  ): Aggregated<K, NonNullable<Or<A, I>>, C, Name> {
    return new Table(this.#aggregator.aggregate(options));
  }
}

import { codec, type RecordInfo, type Window } from 'stillwell';
import { expectTypeOf } from 'vitest';
import { seen } from './seen.ts';
import { type Order, orders, shop, spend } from './shop.ts';

const key = codec.string();
const totals = shop.keyValueStore('totals', { key, value: codec.int64() });
const hours = shop.windowStore('hours', { key, value: codec.int32(), size: '1h', retention: '1d' });
const visits = shop.sessionStore('visits', { key, value: codec.int32(), retention: '1d' });

// Branches have the names that they were given.
const branches = orders.split({ large: (order) => order.cents > 100, free: (order) => order.cents === 0 });
expectTypeOf<keyof typeof branches>().toEqualTypeOf<'large' | 'free' | 'rest'>();
expectTypeOf(seen(branches.large.merge(branches.rest))).toEqualTypeOf<[string | null, Order]>();
expectTypeOf(seen(orders.flatMap((order) => [{ key: order.at, value: 'a' }]))).toEqualTypeOf<[number, string]>();
expectTypeOf(seen(orders.flatMapValues((order) => new Set([order.at])))).toEqualTypeOf<[string | null, number]>();
expectTypeOf(seen(orders.toTable({ name: 'latest' }))).toEqualTypeOf<[string, Order]>();
// @ts-expect-error
orders.split({ large: async () => true });
// @ts-expect-error The streams have other values.
orders.merge(spend.toStream());
// @ts-expect-error Text is not a list of values.
orders.flatMapValues((order) => order.customer);
// @ts-expect-error
orders.flatMapValues(async (order) => [order]);
// @ts-expect-error
orders.selectKey(async (order) => order.customer);
// @ts-expect-error
orders.foreach(async () => {});
// @ts-expect-error
orders.to(async () => 'topic');

// A processor's stores are typed, and what it forwards has its input's types unless a codec gives others.
const processed = orders.process({
  stores: { totals, hours, visits },
  value: codec.int64(),
  process(order, key, { stores, record, forward }) {
    expectTypeOf({ order, key, record }).toEqualTypeOf<{ order: Order; key: string | null; record: RecordInfo }>();
    expectTypeOf(stores.totals.get('ann')).toEqualTypeOf<bigint | undefined>();
    expectTypeOf(stores.hours.put).parameters.toEqualTypeOf<[string, number, number]>();
    expectTypeOf(stores.visits.put).parameters.toEqualTypeOf<[string, Window, number]>();
    forward({ key: 'ann', value: 1n });
    // @ts-expect-error It forwards bigints.
    forward({ value: order });
    // @ts-expect-error The store holds bigints.
    stores.totals.put('ann', 1);
    // @ts-expect-error It was given no such store.
    stores.other;
  },
  schedules: [{ every: '1m', by: 'event-time', run: (_, { stores }) => stores.totals.delete('ann') }],
});
expectTypeOf(seen(processed)).toEqualTypeOf<[string | null, bigint]>();
processed.to('out');
const same = orders.processValues({ process: (value, _, { forward }) => forward({ value }) });
expectTypeOf(seen(same)).toEqualTypeOf<[string | null, Order]>();
const rekeyed = orders.process({ key: codec.int32(), process: (value, _, { forward }) => forward({ key: 1, value }) });
expectTypeOf(seen(rekeyed)).toEqualTypeOf<[number, Order]>();

// @ts-expect-error The input's key is not of the new codec's type.
orders.process({ key: codec.int32(), process: (value, _, { forward }) => forward({ value }) });
// @ts-expect-error processValues() keeps the key.
orders.processValues({ process: (value, _, { forward }) => forward({ key: 'ann', value }) });
// @ts-expect-error
orders.process({ async process() {} });
// @ts-expect-error
orders.process({ name: 'p', process() {}, schedules: [{ every: '1m', by: 'wall-clock', async run() {} }] });
// @ts-expect-error A table is no processor's store.
orders.process({ stores: { spend }, process() {} });
// @ts-expect-error A store needs both codecs.
shop.keyValueStore('bare', { key });

// After a key change, a processor with stores repartitions, which takes codecs.
const byCustomer = orders.selectKey((order) => order.customer);
byCustomer.process({ process() {} });
byCustomer.repartition({ key }).process({ stores: { totals }, process() {} });
// @ts-expect-error
byCustomer.process({ stores: { totals }, process() {} });
// @ts-expect-error
byCustomer.processValues({ stores: { totals }, process() {} });

// An effect is the one callback that may be async.
orders.effect(async (order, _key, _record, signal) => signal.aborted || order.cents, { name: 'call' });
// @ts-expect-error Its queue needs the value's codec.
orders.mapValues((order) => order.cents).effect(async () => {}, { name: 'call' });
// @ts-expect-error And a name.
orders.effect(async () => {}, {});

import { codec, topology } from 'stillwell';
import { expectTypeOf } from 'vitest';
import { seen } from './seen.ts';
import { byCustomer, type Order, orders, ordersById, shop, spend } from './shop.ts';

// Types flow through the chain.
expectTypeOf(seen(orders)).toEqualTypeOf<[string | null, Order]>();
expectTypeOf(seen(orders.mapValues((order) => order.cents))).toEqualTypeOf<[string | null, number]>();
expectTypeOf(seen(orders.map((order) => ({ key: order.at, value: [order] })))).toEqualTypeOf<[number, Order[]]>();
expectTypeOf(seen(ordersById.toStream())).toEqualTypeOf<[string, number | null]>();
expectTypeOf(seen(spend.toStream().filter((total) => total !== null))).toEqualTypeOf<[string, { total: number }]>();
const largest = byCustomer.reduce((a, b) => (b.cents > a.cents ? b : a), { name: 'largest' });
expectTypeOf(seen(largest.toStream())).toEqualTypeOf<[string, Order | null]>();
const raw = shop.stream('raw', { key: codec.int64(), value: codec.nullable(codec.bytes()) });
expectTypeOf(seen(raw)).toEqualTypeOf<[bigint | null, Uint8Array | null]>();

const total = { store: 'total', value: codec.int32(), initial: () => 0 };
const text = { key: codec.string(), value: codec.string() };

// A literal keeps its type where a codec asks for it.
type Tab = { state: 'open' | 'shut'; range: [number, number]; items: string[] };
const tabs = byCustomer.aggregate({
  store: 'tabs',
  value: codec.json<Tab>(),
  initial: () => ({ state: 'open', range: [0, 0], items: [] }),
  add: (tab) => ({ ...tab, state: 'shut' }),
});
expectTypeOf(seen(tabs)).toEqualTypeOf<[string, Tab]>();
const state = { store: 'state', value: codec.json<Tab['state']>() };
tabs.mapValues((tab) => (tab.items.length > 0 ? 'open' : 'shut'), state);
tabs.join(spend, (_, { total }) => (total > 0 ? 'open' : 'shut'), state);
// @ts-expect-error No such state.
tabs.mapValues(() => 'ajar', state);
// @ts-expect-error
byCustomer.aggregate({ ...state, initial: () => 'ajar', add: (state) => state });

// @ts-expect-error It lacks fields.
byCustomer.aggregate({ store: 'tabs', value: codec.json<Tab>(), initial: () => ({}), add: (tab) => tab });

// Wrong callbacks.
// @ts-expect-error An order has no such field.
orders.filter((order) => order.dollars > 0);
// @ts-expect-error A stream's key may be null.
orders.mapValues((_, key) => key.length);
// @ts-expect-error map() gives a key and a value.
orders.map((order) => order.cents);
// @ts-expect-error reduce() keeps the value's type.
byCustomer.reduce((a, b) => a.cents + b.cents, { store: 'sum' });
byCustomer.aggregate({ ...total, add: (sum, order) => sum + order.cents });
// @ts-expect-error The aggregate must fit its codec.
byCustomer.aggregate({ ...total, add: (sum, order) => sum + order.customer });
// @ts-expect-error A timestamp is a number.
shop.stream('a', { ...text, timestamp: (value) => value });

// Async callbacks.
// @ts-expect-error
orders.filter(async () => true);
// @ts-expect-error
orders.mapValues(async (order) => order.cents);
// @ts-expect-error
orders.map(async (value, key) => ({ key, value }));
// @ts-expect-error
orders.groupBy(async (order) => order.customer, { key: codec.json() });
// @ts-expect-error
byCustomer.reduce(async (a) => a, { store: 'first' });
// @ts-expect-error
byCustomer.aggregate({ ...total, add: async (sum) => sum + 1 });

// Missing and wrong codecs.
const cents = orders.mapValues((order) => order.cents);
cents.to('out', { value: codec.int32() });
cents.groupByKey().count({ store: 'count' });
// @ts-expect-error A source needs both codecs.
shop.stream('b', { key: codec.string() });
// @ts-expect-error The value's codec is no longer known.
cents.to('out');
// @ts-expect-error The codec writes another type.
cents.to('out', { value: codec.string() });
// @ts-expect-error The store needs the value's codec.
cents.groupByKey().reduce((a, b) => a + b, { store: 'sum' });
// @ts-expect-error A new key needs a codec.
orders.groupBy((order) => order.customer);
// @ts-expect-error The codec writes another type than the new key's.
orders.groupBy((order) => order.customer, { key: codec.int32() });
// @ts-expect-error After map(), a repartition needs both codecs.
orders.map((value, key) => ({ key, value })).groupByKey({ key: codec.string() });
// @ts-expect-error An aggregate needs a codec.
byCustomer.aggregate({ store: 'sum', initial: () => 0, add: (sum: number) => sum });
// @ts-expect-error State needs a name.
byCustomer.count({});

// Default codecs stand in wherever their type fits.
const words = topology('words', text).stream('words');
expectTypeOf(seen(words)).toEqualTypeOf<[string | null, string]>();
words.map((word) => ({ key: word, value: word })).to('out');
words.groupBy((word) => word).aggregate({ store: 'all', initial: () => '', add: (all, word) => all + word });
// @ts-expect-error The default writes strings.
words.mapValues((word) => word.length).to('out');
// @ts-expect-error The default writes strings.
words.groupBy((word) => word.length);
// @ts-expect-error The default writes strings.
words.groupByKey().aggregate({ store: 'count', initial: () => 0, add: (count) => count + 1 });
const anyJson = topology('any', { key: codec.string(), value: codec.json() }).stream('any').groupByKey();
const tally = anyJson.aggregate({ store: 'tally', initial: () => ({ n: 0 }), add: ({ n }) => ({ n: n + 1 }) });
expectTypeOf(seen(tally)).toEqualTypeOf<[string, { n: number }]>();

import { codec, Type, type Windowed, windows } from 'stillwell';
import { expectTypeOf } from 'vitest';
import { seen } from './seen.ts';
import { byCustomer, customers, type Order, orders, ordersById, shop, spend } from './shop.ts';

const key = codec.string();
const names = shop.table('names', { key, value: codec.string() });
const rates = shop.globalTable('rates', { key: codec.int32(), value: codec.float64() });
const payments = shop.stream('payments', { key, value: codec.int64() });
const cents = orders.mapValues((order) => order.cents);
const both = <L, R>(left: L, right: R) => ({ left, right });
type Both<L, R> = { left: L; right: R };
const within = { name: 'paid', within: '5m' } as const;

// A side that may be absent is null, and so may a key be that comes out unmatched.
expectTypeOf(seen(orders.join(names, (l, r) => both(l, r)))).toEqualTypeOf<[string, Both<Order, string>]>();
expectTypeOf(seen(orders.leftJoin(names, (_, name) => name))).toEqualTypeOf<[string | null, string | null]>();
expectTypeOf(seen(orders.join(payments, (l, r) => both(l, r), within))).toEqualTypeOf<[string, Both<Order, bigint>]>();
expectTypeOf(seen(orders.leftJoin(payments, (_, r) => r, within))).toEqualTypeOf<[string | null, bigint | null]>();
const outer = orders.outerJoin(payments, (l, r) => both(l, r), within);
expectTypeOf(seen(outer)).toEqualTypeOf<[string | null, Both<Order | null, bigint | null>]>();
const rated = orders.leftJoin(
  rates,
  (order) => order.at,
  (_, rate) => rate,
);
expectTypeOf(seen(rated)).toEqualTypeOf<[string | null, number | null]>();

// A key that is one of some texts still meets a table of all texts.
const kinds = orders.selectKey((order) => (order.cents > 0 ? 'sale' : 'refund'));
kinds.repartition({ key }).join(names, (_, name) => name);
kinds.repartition({ key }).join(payments, (_, paid) => paid, within);
orders.selectKey((order) => order.customer).join(names, (_, name) => name);

// @ts-expect-error The table has other keys.
orders.join(customers, (order) => order);
// @ts-expect-error So has the global table.
orders.join(rates, (order: Order) => order.customer, both);
// @ts-expect-error The name may be absent.
orders.leftJoin(names, (_, name) => name.length);
// @ts-expect-error Two streams need a window.
orders.join(payments, (order) => order, { name: 'paid' });
// @ts-expect-error And a name.
orders.join(payments, (order) => order, { within: '5m' });
// @ts-expect-error A table has no outer join with a stream.
orders.outerJoin(names, (order) => order, within);
// @ts-expect-error
orders.join(names, async (order) => order);
// @ts-expect-error
orders.join(payments, async (order) => order, within);
// @ts-expect-error What a join gives has no codec yet.
orders.join(names, (order) => order).to('out');

// Waiting records are stored, so each side needs its codec.
cents.join(payments, (own) => own, { ...within, value: codec.int32() });
payments.join(cents, (own) => own, { ...within, otherValue: codec.int32() });
cents.join(names, (own) => own, { grace: '1m', value: codec.int32() });
// @ts-expect-error
cents.join(payments, (own) => own, within);
// @ts-expect-error
payments.join(cents, (own) => own, within);
// @ts-expect-error
cents.join(names, (own) => own, { grace: '1m' });

// Tables.
expectTypeOf(seen(ordersById.join(names, (l, r) => both(l, r)))).toEqualTypeOf<[string, Both<number, string>]>();
expectTypeOf(seen(ordersById.outerJoin(names, (count) => count))).toEqualTypeOf<[string, number]>();
const Named = Type.Object({ name: Type.String(), total: Type.Integer() });
const stored = { store: 'named', value: codec.json(Named) };
const named = spend.join(names, ({ total }, name) => ({ name, total }), stored);
expectTypeOf(seen(named)).toEqualTypeOf<[string, { name: string; total: number }]>();
const referred = names.leftJoin(
  customers,
  (name) => name.length,
  (name) => ({ name, total: 0 }),
  stored,
);
expectTypeOf(seen(referred)).toEqualTypeOf<[string, { name: string; total: number }]>();
const byLength = names.groupBy((name) => name.length, { key: codec.int32() });
expectTypeOf(seen(byLength.count({ store: 'lengths' }))).toEqualTypeOf<[number, number]>();

// @ts-expect-error The result must fit its store's codec.
spend.join(names, ({ total }) => ({ total }), stored);
// @ts-expect-error A store needs a codec.
spend.join(names, ({ total }) => total, { store: 'totals' });
// @ts-expect-error The tables have other keys.
spend.join(customers, (spend) => spend);
// @ts-expect-error A foreign-key join needs a store.
names.join(customers, (name: string) => name.length, both);
// @ts-expect-error
spend.join(names, async (spend) => spend);
// @ts-expect-error
spend.mapValues(async ({ total }) => total, { store: 'totals', value: codec.int32() });
// @ts-expect-error A table's aggregate must take rows back.
byLength.aggregate({ store: 'sum', value: codec.int32(), initial: () => 0, add: (sum) => sum + 1 });

// A cogroup has one aggregate, and each stream its own values.
const balances = byCustomer
  .cogroup<bigint>((balance, order) => balance - BigInt(order.cents))
  .cogroup(payments.groupByKey(), (balance, paid) => balance + paid);
const balance = { store: 'balance', value: codec.int64(), initial: () => 0n };
expectTypeOf(seen(balances.aggregate(balance))).toEqualTypeOf<[string, bigint]>();
const sessions = balances.windowedBy(windows.session({ gap: '1m' }));
const merged = sessions.aggregate({ ...balance, merge: (a, b) => a + b });
expectTypeOf(seen(merged)).toEqualTypeOf<[Windowed<string>, bigint]>();
// @ts-expect-error Sessions need a merger.
sessions.aggregate(balance);
// @ts-expect-error The aggregate needs a codec.
balances.aggregate({ store: 'balance', initial: () => 0n });
// @ts-expect-error The adder gives another type.
balances.cogroup(byCustomer, (_, order) => order.cents);
// @ts-expect-error The stream has other keys.
balances.cogroup(customers.toStream().groupByKey(), (balance) => balance);
// @ts-expect-error
balances.cogroup(byCustomer, async (balance) => balance);

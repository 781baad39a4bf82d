// An app of many files has to name what it passes between them.
import {
  type AnyCodecs,
  type Codecs,
  codec,
  type GlobalTable,
  type GroupedStream,
  type Handle,
  type KeyValueStore,
  type ProcessorContext,
  type ProcessorStore,
  type Stream,
  start,
  type Table,
  type Topology,
  topology,
  type WindowedStream,
  windows,
} from 'stillwell';
import { type TestDriver, testDriver } from 'stillwell/testing';
import { expectTypeOf } from 'vitest';
import { seen } from './seen.ts';
import app, { byCustomer, customers, type Order, orders, shop, spend } from './shop.ts';

const key = codec.string();
const keyed = topology('keyed', { key });
const keyedOrders = keyed.stream('orders', { value: codec.json<Order>() });

// A plain `Stream` has both codecs, whatever its topology's defaults.
function large(orders: Stream<string | null, Order>): Stream<string | null, Order> {
  // @ts-expect-error It may have no default to fall back on.
  orders.mapValues((order) => order.cents).to('cents');
  return orders.filter((order) => order.cents > 100);
}
large(orders).to('large');
large(keyedOrders);
large(
  orders
    .repartition()
    .selectKey((order) => order.customer)
    .repartition({ key }),
);
// @ts-expect-error Its value has lost its codec.
large(orders.mapValues((order) => order));
// @ts-expect-error Other values.
large(spend.toStream());

// `Codecs` says which are known, and what the defaults write.
function cents(orders: Stream<string | null, Order, Codecs<'key'>>): Stream<string | null, number, Codecs<'key'>> {
  return orders.mapValues((order) => order.cents);
}
cents(orders).to('cents', { value: codec.int32() });
cents(orders.mapValues((order) => order));
const regroup = (orders: Stream<string | null, Order, Codecs<'value', string>>) => orders.groupBy((o) => o.customer);
regroup(keyedOrders);
// @ts-expect-error Its topology has no default for keys.
regroup(orders);
function logged<K, V, C extends AnyCodecs>(stream: Stream<K, V, C>): Stream<K, V, C> {
  return stream.peek(console.log);
}
expectTypeOf(seen(logged(cents(orders)))).toEqualTypeOf<[string | null, number]>();

const count = (grouped: GroupedStream<string, Order>) => grouped.count({ store: 'count' });
const countWindows = (windowed: WindowedStream<string, Order>) => windowed.count({ store: 'windows' });
const updates = <K, V>(table: Table<K, V>): Stream<K, V | null> => table.toStream();
const rated = (rates: GlobalTable<string, number>) => orders.join(rates, (order) => order.customer, Array.of);
countWindows(byCustomer.windowedBy(windows.tumbling({ size: '1m' })));
updates(customers);
updates(spend);
rated(shop.globalTable('rates', { key, value: codec.float64(), store: 'rates' }));

function addRefunds(app: Topology) {
  // @ts-expect-error It may have no default to fall back on.
  app.stream('bare');
  return app.stream('refunds', { key, value: codec.int32() });
}
addRefunds(shop);
addRefunds(app);
addRefunds(keyed);

// A processor's steps, away from its topology.
type Context = ProcessorContext<string | null, Order, { readonly totals: KeyValueStore<string, number> }>;
function add(order: Order, _key: string | null, { stores, forward }: Context): void {
  stores.totals.put(order.customer, order.cents);
  forward({ value: order });
}
const attach = (totals: ProcessorStore<KeyValueStore<string, number>>) =>
  orders.process({ stores: { totals }, process: add });
attach(shop.keyValueStore('totals', { key, value: codec.int32() }));

// Names of stores pass through functions, and what has none adds none.
const wider = app.typed(count(byCustomer), large(orders));
const handle: Handle<typeof wider.contract> = await start(wider);
const driver: TestDriver<typeof wider.contract> = testDriver(wider);
expectTypeOf(await handle.store('count').get('ann')).toEqualTypeOf<number | undefined>();
// @ts-expect-error No such store.
driver.store('other');

import { codec, Type, topology } from 'stillwell';

const Order = Type.Object({ customer: Type.String(), cents: Type.Integer(), at: Type.Integer() });
export type Order = { customer: string; cents: number; at: number };
export const shop = topology('shop');

export const orders = shop.stream('orders', {
  key: codec.string(),
  value: codec.json(Order),
  timestamp: (order) => order.at,
});
export const customers = shop.table('customers', {
  key: codec.int32(),
  value: codec.json(),
  partitions: 3,
  store: 'customers',
});

export const ordersById = orders.groupByKey().count({ store: 'orders-by-id' });

export const byCustomer = orders
  .filter((order) => order.cents > 0)
  .groupBy((order) => order.customer, { key: codec.string(), name: 'by-customer' });

export const spend = byCustomer.aggregate({
  store: 'spend',
  value: codec.json(Type.Object({ total: Type.Integer() })),
  initial: () => ({ total: 0 }),
  add: (spend, order) => ({ total: spend.total + order.cents }),
  indexes: { total: { key: codec.float64(), of: (spend) => spend.total } },
});
spend.toStream().to('spend-updates');

export default shop.typed(orders, spend);

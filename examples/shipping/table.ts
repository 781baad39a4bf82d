import { codec, topology } from 'stillwell';
import { Address, Order, Shipment } from './schemas.ts';

const app = topology('shipping', { key: codec.string() });

// Both topics are keyed by customer. Each task joins one partition of each, so their counts must be equal.
const orders = app.stream('orders', { value: codec.json(Order), partitions: 4 });
const addresses = app.table('addresses', { value: codec.json(Address), partitions: 4, store: 'addresses' });

orders.join(addresses, (order, address) => ({ order, address })).to('shipments', { value: codec.json(Shipment) });

export default app.typed(orders, addresses);

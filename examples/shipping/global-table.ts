import { codec, topology } from 'stillwell';
import { Address, Order, Shipment } from './schemas.ts';

const app = topology('global-shipping', { key: codec.string() });

// Every instance holds all the addresses, so neither their partition count nor the producer's hash matters.
const orders = app.stream('global-orders', { value: codec.json(Order), partitions: 4 });
const addresses = app.globalTable('global-addresses', {
  value: codec.json(Address),
  partitions: 3,
  store: 'addresses',
});

orders
  .join(
    addresses,
    (_order, customer) => customer,
    (order, address) => ({ order, address }),
  )
  .to('global-shipments', { value: codec.json(Shipment) });

export default app.typed(orders, addresses);

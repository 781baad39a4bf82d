import { codec, Type, topology } from 'stillwell';

const Key = Type.Object({ id: Type.Integer() });
const Customer = Type.Object({
  id: Type.Integer(),
  name: Type.String(),
  email: Type.Union([Type.String(), Type.Null()]),
});
// Debezium's envelope also has `before`, `op` and `source`, but `after` says it all: the new row, or null for a delete.
const Change = Type.Object({ after: Type.Union([Customer, Type.Null()]) });

const app = topology('change-capture');

// A tombstone follows each delete, and has no envelope.
const changes = app.stream('shop.public.customers', {
  key: codec.json(Key),
  value: codec.nullable(codec.json(Change)),
});

const customers = changes
  .mapValues((change) => change?.after ?? null)
  .toTable({
    store: 'customers',
    value: codec.json(Customer),
    indexes: { email: { key: codec.string(), of: (customer) => customer.email?.toLowerCase() } },
  });

export default app.typed(changes, customers);

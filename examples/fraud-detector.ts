import { codec, Type, topology, windows } from 'stillwell';

const Transaction = Type.Object({
  account: Type.String(),
  customer: Type.String(),
  cents: Type.Integer(),
  at: Type.Integer(),
});
const Customer = Type.Object({ name: Type.String(), country: Type.String() });
const Alert = Type.Object({ count: Type.Integer(), start: Type.Integer(), end: Type.Integer() });
const Enriched = Type.Object({ transaction: Transaction, customer: Type.Union([Customer, Type.Null()]) });

const app = topology('fraud-detector', { key: codec.string() });

const transactions = app.stream('transactions', { value: codec.json(Transaction), timestamp: ({ at }) => at });
const customers = app.table('customers', { value: codec.json(Customer), store: 'customers' });

const positive = transactions.filter((transaction) => transaction.cents > 0);

const counts = positive
  .groupBy((transaction) => transaction.account)
  .windowedBy(windows.tumbling({ size: '5m', grace: '1m' }))
  .count({ store: 'transaction-counts', late: 'late-transactions' });

// A window's eleventh transaction raises an alert at once, and each further one repeats it with the new count.
counts
  .toStream()
  .filter((count) => count !== null)
  .filter((count) => count > 10)
  .map((count, { key: account, window }) => ({ key: account, value: { count, ...window } }))
  .to('fraud-alerts', { value: codec.json(Alert) });

positive
  .selectKey((transaction) => transaction.customer)
  .leftJoin(customers, (transaction, customer) => ({ transaction, customer }))
  .to('enriched-transactions', { value: codec.json(Enriched) });

export default app.typed(transactions, customers, counts);

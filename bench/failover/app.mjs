import { codec, topology } from 'stillwell';

// The peer's `totals` workload.
const app = topology('totals');

app
  .stream('events', { key: codec.string(), value: codec.json() })
  .groupByKey()
  .aggregate({
    store: 'totals',
    value: codec.json(),
    initial: () => ({ count: 0, total: 0, max: 0 }),
    add: ({ count, total, max }, { amount }) => ({
      count: count + 1,
      total: total + amount,
      max: Math.max(max, amount),
    }),
  });

export default app;

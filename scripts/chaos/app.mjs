import { createHash, randomBytes } from 'node:crypto';
import { codec, topology } from 'stillwell';

const app = topology('chaos', { key: codec.string(), value: codec.json() });

/** The salt differs when a record is processed again, so a value that was rolled back equals no committed one. */
function chain(grouped, store) {
  const add = (last, { id }) => {
    const salt = randomBytes(6).toString('hex');
    const hash = createHash('sha256').update(`${last.hash} ${id} ${salt}`).digest('hex').slice(0, 16);
    return { count: last.count + 1, id, salt, hash };
  };
  grouped
    .aggregate({ store, value: codec.json(), initial: () => ({ count: 0, hash: '' }), add })
    .toStream()
    .to(store);
}

const events = app.stream('events', { partitions: 3, writable: true });
chain(events.groupByKey(), 'by-user');
chain(
  events.groupBy(({ page }) => page, { key: codec.string(), name: 'pages' }),
  'by-page',
);

export default app;

import { planOf } from '../../src/dsl/topology.ts';
import { codec, topology } from '../../src/index.ts';

export const appId = 'sim';
export const users = ['u0', 'u1', 'u2', 'u3', 'u4', 'u5'];
export const tags = ['t0', 't1', 't2', 't3', 't4'];
export const tagOf = (id) => tags[id % tags.length];

/** Each record's value is an id that no other has, so every output and every sum tells what went into it. */
export function planWith(partitions) {
  const app = topology(appId, { key: codec.string(), value: codec.int32() });
  const clicks = app.stream('clicks', { partitions });
  clicks.to('copies');
  clicks.groupByKey().count({ store: 'counts' });
  clicks.groupBy(tagOf, { name: 'tags' }).reduce((sum, id) => sum + id, { store: 'sums' });
  app.table('profiles', { partitions, store: 'latest' });
  return planOf(app);
}

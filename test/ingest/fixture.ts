import { Type } from 'typebox';
import { planOf, topology } from '../../src/dsl/topology.ts';
import { Writes } from '../../src/ingest/writes.ts';
import { codec } from '../../src/model/codecs/index.ts';
import { uniqueName } from '../support/kafka.ts';
import { recordsOf } from '../support/log-fixture.ts';

export const Order = Type.Object({ id: Type.String(), cents: Type.Integer() });

/** An app of one source. */
export function planWith({ kind = 'stream', topic = 'orders', ...options } = {}) {
  const app = topology(uniqueName('shop'));
  const source = app[kind](topic, { key: codec.string(), value: codec.json(Order), ...options });
  if (kind === 'stream') source.to(uniqueName('copy'));
  return planOf(app);
}

/** Such an app with its topics on a log. `stored` gives the source's committed records. */
export async function appOn(log, options = {}) {
  const topic = uniqueName('orders');
  const plan = planWith({ topic, ...options });
  const topics = await log.ensure([
    { name: topic, partitions: 3, policy: 'retained', internal: false },
    { name: plan.topics.receipts, partitions: 1, policy: 'compacted', internal: true },
  ]);
  const partitionOf = async (partition) =>
    (await recordsOf(log, { topic, partition })).map((it) => ({ ...it, partition }));
  const stored = async () => (await Promise.all([0, 1, 2].map(partitionOf))).flat();
  const writesOn = (on = log) => new Writes({ plan, log: on, topics, writerId: `${plan.appId}-writes` });
  return { log, plan, topic, topics, stored, writesOn };
}

/** The same log, with each commit passed through `around(commit, transaction, number)`. */
export function withCommits(log, around) {
  let commits = 0;
  const claim = async (id) => {
    const writer = await log.claim(id);
    return { commit: (transaction) => around(() => writer.commit(transaction), transaction, ++commits) };
  };
  return new Proxy(log, {
    get: (target, name) => (name === 'claim' ? claim : (target[name].bind?.(target) ?? target[name])),
  });
}

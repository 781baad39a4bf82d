import { KafkaCluster } from '../../src/log/kafka/cluster.ts';
import { retrying } from '../../src/log/kafka/retry.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { writerIds } from '../../src/runtime/environment.ts';
import { brokerCount, type Deployment } from './deployment.ts';
import { appId } from './history.ts';
import { partitionsOf } from './kcat.ts';
import type { BrokerKind } from './schedule.ts';

/** Asks Kafka which broker has the role now. Gives none unless all replicas are in sync, and one can be spared. */
export async function brokerToKill({ brokers, instances }: Deployment, kind: BrokerKind, choice: number) {
  const partitions = await partitionsOf(brokers.addresses);
  if (partitions.some(({ inSync }) => inSync < brokerCount)) return undefined;
  const pick = <Item>(items: readonly Item[]) => items[choice % items.length] as Item;
  if (kind === 'kill-leader') return pick(partitions.filter(({ topic }) => !topic.startsWith('__'))).leader;

  const [role, key] =
    kind === 'kill-group-coordinator'
      ? (['group', appId] as const)
      : (['transaction', writerIds(appId, pick(instances).advertisedUrl).tasks] as const);
  const options = { brokers: brokers.addresses.split(','), clientId: 'chaos', logger: silentLogger };
  const cluster = await KafkaCluster.connect(options);
  return retrying(() => cluster.coordinator(role, key), { deadlineMs: 60_000 }).finally(() => cluster.close());
}

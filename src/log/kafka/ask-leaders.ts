import { partitionId, type TopicPartition } from '../../model/record.ts';
import { distinct } from './by-topic.ts';
import type { KafkaCluster } from './cluster.ts';
import type { Connections } from './connections.ts';
import { check, errorCodes, type TopicNeed } from './kafka-error.ts';
import { outageMsMax, retrying, silenceMsMax } from './retry.ts';
import type { Api } from './wire.ts';

export type Led<Item> = Item & { readonly leaderEpoch: number };

export interface OffsetAnswer {
  readonly code: number;
  readonly offset: number;
}

/** Sends each leader one request, which must be safe to repeat, and gives an offset for each item in order. */
export function askLeaders<Item extends TopicPartition>(
  cluster: KafkaCluster,
  connections: Connections,
  items: readonly Item[],
  operation: TopicNeed['operation'],
  apiFor: (items: Led<Item>[]) => Api<Map<string, OffsetAnswer>>,
): Promise<number[]> {
  const attempt = async () => {
    const byLeader = new Map<number, Led<Item>[]>();
    const leaders = await Promise.all(distinct(items).map(async (item) => [item, await cluster.leader(item)] as const));
    for (const [item, { nodeId, leaderEpoch }] of leaders) {
      const led = byLeader.get(nodeId) ?? [];
      led.push({ ...item, leaderEpoch });
      byLeader.set(nodeId, led);
    }
    const responses = await Promise.all(
      [...byLeader].map(([nodeId, led]) => connections.send(nodeId, apiFor(led), silenceMsMax)),
    );
    const answers = new Map(responses.flatMap((response) => [...response]));
    return items.map((item) => offsetFor(item, answers, operation));
  };
  const onRetry = () => {
    for (const { topic } of items) cluster.forgetLeaders(topic);
  };
  return retrying(attempt, { deadlineMs: outageMsMax, signal: cluster.signal, onRetry });
}

export function offsetFor(
  item: TopicPartition,
  answers: ReadonlyMap<string, OffsetAnswer>,
  operation: TopicNeed['operation'],
): number {
  const { code, offset } = answers.get(partitionId(item)) ?? { code: errorCodes.UNKNOWN_SERVER_ERROR, offset: -1 };
  check(code, `topic ${item.topic}, partition ${item.partition}`, { operation, topic: item.topic });
  return offset;
}

import { errorCodes as codes } from '../../../src/log/kafka/kafka-error.ts';
import { byTopic } from './fields.ts';

export const groupApis = {
  'JoinGroup 4'(broker, request, reply, client) {
    const [group, sessionTimeoutMs, rebalanceTimeoutMs, id, , [[protocol, subscription]]] = request;
    broker.group(group).join(id, { client, sessionTimeoutMs, rebalanceTimeoutMs, protocol, subscription }, reply);
  },

  'SyncGroup 2'(broker, [group, generation, id, assignments], reply) {
    broker.group(group).sync(id, generation, new Map(assignments), reply);
  },

  'Heartbeat 2': (broker, [group, generation, id]) => [broker.group(group).heartbeat(id, generation)],

  'LeaveGroup 2': (broker, [group, id], _, client) => [
    broker.group(group).leave(id, id.startsWith(`${client}-`) ? 'leaves' : `is evicted by ${client}`),
  ],

  'DescribeGroups 2': (broker, [[[group]]]) => [1, codes.NONE, group, ...broker.group(group).describe()],

  'OffsetFetch 7': (broker, [group, topics, stable]) => [
    byTopic(topics, (topic, [partition]) => {
      const { offset, code } = broker.group(group).offsets.fetch(topic, partition, stable);
      return [offset, -1, '', code];
    }),
    codes.NONE,
  ],
};

import { errorCodes as codes } from '../../../src/log/kafka/kafka-error.ts';
import { Partition } from './partition.ts';

const defaults = { 'cleanup.policy': 'delete', 'delete.retention.ms': '86400000', 'retention.ms': '604800000' };
const node = (id) => [id, 'kafka', 9092 + id];

export const topicApis = {
  'Metadata 11'({ topics, nodes }, [asked]) {
    const described = asked.map(([, , name]) => {
      const { id = '', partitions = [] } = topics.get(name) ?? {};
      const leaders = partitions.map((_, at) => [codes.NONE, at, at % nodes, 0, [], [], []]);
      return [id ? codes.NONE : codes.UNKNOWN_TOPIC_OR_PARTITION, name, id, 0, leaders, 0];
    });
    return [Array.from({ length: nodes }, (_, id) => [...node(id), '']), 'simulated', 0, described];
  },

  'FindCoordinator 2': () => [codes.NONE, '', ...node(0)],

  'CreateTopics 4': ({ topics }, [wanted]) => [
    wanted.map(([name, length, , , settings]) => {
      if (topics.has(name)) return [name, codes.TOPIC_ALREADY_EXISTS, ''];
      const partitions = Array.from({ length }, (_, at) => new Partition(name, at));
      const id = `topic-${topics.size}`;
      topics.set(name, { id, partitions, settings: { ...defaults, ...Object.fromEntries(settings) } });
      return [name, codes.NONE, ''];
    }),
  ],

  'DescribeConfigs 2': ({ topics }, [asked]) => [
    asked.map(([type, name]) => {
      const settings = Object.entries(topics.get(name).settings).map((setting) => [...setting, 0, 0, 0, 0]);
      return [codes.NONE, '', type, name, settings];
    }),
  ],
};

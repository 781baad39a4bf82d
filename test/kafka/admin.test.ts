import { expect, test } from 'vitest';
import { KafkaAdmin } from '../../src/log/kafka/admin.ts';
import { limits } from '../../src/model/limits.ts';
import { describeKafka, describeKafkaTools, kafkaTool, uniqueName } from '../support/kafka.ts';
import { connect } from './clients.ts';

const specOf = (name, policy, internal, more = {}) => ({ name, partitions: 2, policy, internal, ...more });

describeKafkaTools("topics, as Kafka's own tools see them", () => {
  test('each policy has its settings', async () => {
    const { admin } = await connect();
    const prefix = uniqueName('policy');
    const infos = await admin.ensure([
      specOf(`${prefix}-changelog`, 'compacted', true),
      specOf(`${prefix}-churning`, 'compacted', true, { churning: true }),
      specOf(`${prefix}-repartition`, 'purged', true),
      specOf(`${prefix}-dead`, 'retained', true),
      specOf(`${prefix}-source`, 'retained', false),
    ]);
    const output = await kafkaTool('org.apache.kafka.tools.TopicCommand', ['--describe', '--topic', `${prefix}-.*`]);
    const described = (suffix) => {
      const [, id, configs] = new RegExp(`${prefix}-${suffix}\\s+TopicId: (\\S+).*Configs: (.*)`).exec(output);
      expect(infos.get(`${prefix}-${suffix}`)).toMatchObject({ id, partitions: 2 });
      return Object.fromEntries(configs.split(',').map((setting) => setting.split('=')));
    };

    expect(described('changelog')).toMatchObject({ 'cleanup.policy': 'compact', 'segment.bytes': '52428800' });
    expect(described('churning')).toMatchObject({ 'segment.ms': '600000', 'delete.retention.ms': '600000' });
    expect(described('repartition')).toMatchObject({ 'retention.ms': '-1', 'retention.bytes': '-1' });
    expect(described('dead')).toMatchObject({ 'cleanup.policy': 'delete', 'retention.ms': '2592000000' });
    expect(described('source')).toMatchObject({ 'message.timestamp.type': 'CreateTime' });
    expect(described('source')).not.toHaveProperty(['retention.ms']);
    expect(infos.get(`${prefix}-source`).batchBytesMax).toBe(limits.recordBytesMax);
    expect(infos.get(`${prefix}-dead`).batchBytesMax).toBeGreaterThan(limits.recordBytesMax);
    expect(infos.get(`${prefix}-churning`).tombstoneRetentionMs).toBe(600_000);
  });

  test('the command in TOPIC_MISCONFIGURED mends the topic', async () => {
    const { admin, stockAdmin } = await connect();
    const spec = specOf(uniqueName('changelog'), 'compacted', true);
    const configEntries = [
      { name: 'cleanup.policy', value: 'compact,delete' },
      { name: 'message.timestamp.type', value: 'LogAppendTime' },
    ];
    await (await stockAdmin()).createTopics({ topics: [{ topic: spec.name, configEntries }], waitForLeaders: false });

    const error = await admin.ensure([spec]).catch((error) => error);
    expect(error).toMatchObject({
      code: 'TOPIC_MISCONFIGURED',
      message: expect.stringContaining('cleanup.policy=compact,delete and message.timestamp.type=LogAppendTime'),
    });
    const args = error.message.split('kafka-configs.sh ')[1].split(' ');
    await kafkaTool('org.apache.kafka.tools.ConfigCommand', args);
    await expect.poll(async () => (await admin.ensure([spec])).get(spec.name).partitions).toBe(1);
  });
});

describeKafka('topics', () => {
  test('take the largest record at any time', async () => {
    const { admin, createTopic, producer, readAll } = await connect();
    const topic = await createTopic({ policy: 'compacted', internal: true, churning: true });
    const writer = await producer();
    const future = Date.UTC(2200, 0);
    await writer.send({ topic, messages: [{ key: 'a', value: 'x'.repeat(limits.recordBytesMax), timestamp: '1' }] });
    await writer.send({ topic, messages: [{ key: 'b', value: 'x', timestamp: String(future) }] });

    expect((await readAll(topic)).values.map((value) => value.length)).toEqual([limits.recordBytesMax, 1]);
    const offsetAt = (time) => admin.offsetAt({ topic, partition: 0 }, time);
    expect(await Promise.all([-1, 0, 2, future, future + 1].map(offsetAt))).toEqual([0, 0, 1, 1, 2]);
  });

  test('a replication factor above the number of brokers is explained', async () => {
    const admin = new KafkaAdmin((await connect()).cluster, { replicationFactor: 30 });
    await expect(admin.ensure([specOf(uniqueName('wide'), 'retained', false)])).rejects.toMatchObject({
      code: 'INVALID_SETTING',
      message: expect.stringContaining('replication factor of 30; set one from 1 to'),
    });
  });

  test('a name that Kafka forbids does not exist, and cannot be created', async () => {
    const { admin } = await connect();
    expect(await admin.describe(['no spaces'])).toEqual(new Map());
    await expect(admin.ensure([specOf('no spaces', 'retained', false)])).rejects.toMatchObject({
      code: 'BROKER_REFUSED',
      message: expect.stringContaining('no spaces'),
    });
  });

  test('partitions may be asked for twice and in any order', async () => {
    const { admin, createTopic, producer } = await connect();
    const [topic, other] = [await createTopic({ partitions: 2, policy: 'purged' }), await createTopic()];
    await (await producer()).send({ topic, messages: [{ partition: 1, value: 'x' }] });
    const [empty, filled] = [0, 1].map((partition) => ({ topic, partition }));
    const partitions = [filled, { topic: other, partition: 0 }, empty, filled];

    await admin.purge([{ ...filled, offset: -1 }]);
    expect(await admin.ranges(partitions)).toEqual([1, 0, 0, 1].map((end) => ({ start: 0, end })));
    expect(await admin.committed(uniqueName('group'), partitions, true)).toEqual([null, null, null, null]);
  });
});

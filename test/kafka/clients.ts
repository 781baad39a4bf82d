import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { onTestFinished } from 'vitest';
import { KafkaAdmin } from '../../src/log/kafka/admin.ts';
import { KafkaCluster } from '../../src/log/kafka/cluster.ts';
import { KafkaReader } from '../../src/log/kafka/reader.ts';
import { RecordReader } from '../../src/log/records/record-reader.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { brokers, uniqueName } from '../support/kafka.ts';

/** Our reader and admin, and kafkajs's stock clients as writers that share no encoding with them. */
export async function connect(addresses = brokers) {
  const options = { brokers: addresses.split(','), clientId: 'test' };
  const cluster = await KafkaCluster.connect({ ...options, logger: silentLogger });
  onTestFinished(() => cluster.close());
  const admin = new KafkaAdmin(cluster);
  const reader = new KafkaReader(cluster);
  const stock = new Kafka({ ...options, logLevel: logLevel.NOTHING, retry: { initialRetryTime: 20, retries: 12 } });
  const { signal } = new AbortController();

  async function connected(client) {
    await client.connect();
    onTestFinished(() => client.disconnect());
    return client;
  }

  const read = (topic, offset, more = {}) =>
    reader.read({ topic, partition: 0, offset, bytesMax: 1 << 20, wait: false, signal, ...more });

  return {
    cluster,
    admin,
    read,
    stockAdmin: () => connected(stock.admin()),
    producer: (more = {}) => connected(stock.producer({ createPartitioner: Partitioners.DefaultPartitioner, ...more })),
    async createTopic(more = {}) {
      const name = uniqueName('topic');
      await admin.ensure([{ name, partitions: 1, policy: 'retained', internal: false, ...more }]);
      return name;
    },
    /** The values up to the high watermark, and how many reads they took. */
    async readAll(topic, more = {}) {
      const [{ start, end }] = await admin.ranges([{ topic, partition: more.partition ?? 0 }]);
      const values = [];
      let reads = 0;
      for (let offset = more.from ?? start; offset < end; reads++) {
        const fetched = await read(topic, offset, { wait: true, ...more });
        values.push(...valuesOf(fetched, offset));
        offset = fetched.nextOffset;
      }
      return { values, reads };
    },
  };
}

export function valuesOf({ batches }, fromOffset = 0) {
  return [...new RecordReader(batches, fromOffset)].map(({ value }) => value && Buffer.from(value).toString());
}

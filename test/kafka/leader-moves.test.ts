import { expect, test } from 'vitest';
import { describeKafkaTools, kcat, privateCluster } from '../support/kafka.ts';
import { connect, valuesOf } from './clients.ts';

const partitions = [0, 1, 2];
/** The controller notices a crash in 3 s, not 9. */
const settings = ['broker.session.timeout.ms=3000', 'broker.heartbeat.interval.ms=500'];

describeKafkaTools('three brokers', () => {
  test('reads and lookups follow their leaders', { timeout: 180_000 }, async () => {
    const kafka = await privateCluster(3, settings);
    const { admin, cluster, createTopic, read } = await connect(kafka.brokers);
    const topic = await createTopic({ partitions: partitions.length });
    const seen = partitions.map(() => []);
    const follow = async (partition) => {
      for (let offset = 0; ; ) {
        const fetched = await read(topic, offset, { partition, wait: true });
        seen[partition].push(...valuesOf(fetched, offset));
        offset = fetched.nextOffset;
      }
    };
    const following = Promise.all(partitions.map(follow));

    const written = [];
    async function writeAndRead(value) {
      expect(await admin.committed('group', [{ topic, partition: 0 }], true)).toEqual([null]);
      const ranges = await admin.ranges(partitions.map((partition) => ({ topic, partition })));
      expect(ranges).toEqual(partitions.map(() => ({ start: 0, end: written.length })));
      const produce = ['-b', kafka.brokers, '-P', '-t', topic, '-X', 'enable.idempotence=true'];
      await Promise.all(partitions.map((partition) => kcat([...produce, '-p', String(partition)], `${value}\n`)));
      written.push(value);
      await Promise.race([following, expect.poll(() => seen).toEqual(partitions.map(() => written))]);
    }

    await writeAndRead('at the start');
    const stopped = await cluster.coordinator('group', 'group');
    await kafka.stop(stopped);
    await writeAndRead('after a shutdown');
    await kafka.start(stopped);
    await expect
      .poll(async () => JSON.parse(await kcat(['-b', kafka.brokers, '-L', '-J'])).topics, { interval: 250 })
      .toSatisfy((topics) => topics.every((each) => each.partitions.every(({ isrs }) => isrs.length === 3)));
    await kafka.stop(await cluster.coordinator('group', 'group'), 'SIGKILL');
    await writeAndRead('after a crash');
  });
});

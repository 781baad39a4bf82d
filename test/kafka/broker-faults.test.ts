import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeKafka, describeKafkaTools, kcat, privateCluster } from '../support/kafka.ts';
import { startProxy } from '../support/kafka-proxy.ts';
import { connect, valuesOf } from './clients.ts';

describeKafkaTools('a broker of its own', () => {
  test('a read outlasts a restart, and stops at a batch that the disk damaged', async () => {
    const broker = await privateCluster(1);
    const { createTopic, read } = await connect(broker.brokers);
    const topic = await createTopic();
    const write = (value) => kcat(['-b', broker.brokers, '-P', '-t', topic], `${value}\n`);
    await write('first');

    const waiting = read(topic, 1, { wait: true });
    await broker.stop(1);
    await broker.start(1);
    await write('second');
    expect(valuesOf(await waiting)).toEqual(['second']);

    const segment = join(broker.dataDir(1), `${topic}-0`, `${'0'.repeat(20)}.log`);
    writeFileSync(segment, readFileSync(segment, 'latin1').replace('second', 'secomd'), {
      encoding: 'latin1',
      flag: 'r+',
    });
    expect(valuesOf(await read(topic, 0))).toEqual(['first']);
    await expect(read(topic, 1)).rejects.toMatchObject({
      code: 'CORRUPT_BATCH',
      message: expect.stringContaining(`offset 1 of topic ${topic}, partition 0`),
    });
  });
});

describeKafka('a broker that is set up wrongly', () => {
  test('an advertised address that does not work is named', async () => {
    const deadEnd = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(deadEnd, 'listening');
    onTestFinished(() => deadEnd.close());
    const advertised = `127.0.0.1:${deadEnd.address().port}`;
    const broker = await startProxy({ advertisedPort: deadEnd.address().port });

    await expect(connect(broker.brokers)).rejects.toMatchObject({
      code: 'BROKER_UNREACHABLE',
      message: expect.stringMatching(`answers at ${broker.brokers}.*${advertised}.*advertised.listeners`),
    });
  });
});

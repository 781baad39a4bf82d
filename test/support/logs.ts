import { onTestFinished } from 'vitest';
import { openEmbeddedLog } from '../../src/log/embedded/embedded-log.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { brokers } from './kafka.ts';
import { tempDir } from './temp-dir.ts';

function closedWithTest(log) {
  onTestFinished(() => log.close());
  return log;
}

export async function openEmbedded(options = {}, folder = tempDir()) {
  return closedWithTest(await openEmbeddedLog(folder, options));
}

async function openKafka() {
  const { openKafkaLog } = await import('../../src/log/kafka/kafka-log.ts');
  return closedWithTest(
    await openKafkaLog({ brokers: brokers.split(','), clientId: 'stillwell-test', logger: silentLogger }),
  );
}

/** For `describe.each`. A log closes when its test ends. Tests share one Kafka, so their names must be unique. */
export const logs = [
  { name: 'embedded', open: () => openEmbedded() },
  ...(brokers ? [{ name: 'kafka', open: openKafka }] : []),
];

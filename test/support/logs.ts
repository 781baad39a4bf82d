import { onTestFinished } from 'vitest';
import { openEmbeddedLog } from '../../src/log/embedded/embedded-log.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { diceOf } from '../simulation/dice.ts';
import { Broker } from '../simulation/kafka/broker.ts';
import { openSimulatedLog } from '../simulation/kafka/open-log.ts';
import { Link } from '../simulation/kafka/socket.ts';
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

/** The simulation's broker, on real time. */
async function openSimulated() {
  const clock = { now: 0, after: (ms, run) => setTimeout(run, ms).unref(), cancel: clearTimeout };
  const broker = new Broker({ clock, dice: diceOf(0, 'broker'), latencyMs: 0 });
  return closedWithTest(await openSimulatedLog(new Link(broker, { name: 'test' }), silentLogger));
}

/** For `describe.each`. A log closes when its test ends. Tests share one Kafka, so their names must be unique. */
export const logs = [
  { name: 'embedded', open: () => openEmbedded() },
  ...(brokers ? [{ name: 'kafka', open: openKafka }] : []),
];

/** The contract also keeps the simulation's broker as strict as the logs that users run. */
export const contractLogs = [...logs, { name: 'simulated', kind: 'kafka', open: openSimulated }];

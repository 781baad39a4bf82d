import { join } from 'node:path';
import type { Log } from '../log/log.ts';
import type { Settings } from './settings.ts';

/** Loads only the log that is used. For the embedded one, the caller holds the state folder's lock. */
export async function openLog(
  { brokers, stateDir, replicationFactor, logger, kafkaSecurity }: Settings,
  clientId: string,
  signal: AbortSignal,
): Promise<Log> {
  if (brokers.length === 0) {
    const { openEmbeddedLog } = await import('../log/embedded/embedded-log.ts');
    return openEmbeddedLog(join(stateDir, 'log'), { logger });
  }
  const { openKafkaLog } = await import('../log/kafka/kafka-log.ts');
  return openKafkaLog({ brokers, clientId, logger, replicationFactor, ...kafkaSecurity }, signal);
}

import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { start } from '../../src/index.ts';
import { openEmbeddedLog } from '../../src/log/embedded/embedded-log.ts';
import { openKafkaLog } from '../../src/log/kafka/kafka-log.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { partitionFor } from '../../src/model/partitioner.ts';
import { brokers, uniqueName } from './kafka.ts';
import { topicRecords, write } from './log-fixture.ts';
import { tempDir } from './temp-dir.ts';

/** For `describe.each`. */
export const logKinds = ['embedded', ...(brokers ? ['kafka'] : [])];

/** A read that waits for all input written so far. */
export const now = { after: 'now', timeout: '60s' } as const;

/** A store's rows as `[key, value]`, in scan order. */
export async function rowsOf(store, settings = now) {
  const rows = [];
  for await (const { key, value } of store.scan(settings)) rows.push([key, value]);
  return rows;
}

/**
 * A state folder and a log for one app, whose id is `id`. All of it closes when the test ends. The embedded log
 * serves one user at a time, so there `write`, `read` and `withLog` first close the running app.
 */
export function appSite(kind = 'embedded') {
  const id = uniqueName('app');
  const stateDir = tempDir();
  /** What the app has logged, as `{ level, message, ...fields }`. */
  const lines = [];
  const levels = ['debug', 'info', 'warn', 'error'];
  const logger = Object.fromEntries(
    levels.map((level) => [level, (fields, message) => lines.push({ ...fields, level, message })]),
  );
  // A restart on Kafka waits out half of the silence timeout.
  const defaults = { stateDir, logger, commitInterval: 20, silenceTimeout: '3s', ...(kind === 'kafka' && { brokers }) };
  let running: { close(): Promise<void> } | undefined;
  onTestFinished(() => running?.close());

  async function withLog(use) {
    if (kind === 'embedded') await running?.close();
    const log = await (kind === 'embedded'
      ? openEmbeddedLog(join(stateDir, 'log'))
      : openKafkaLog({ brokers: brokers.split(','), clientId: id, logger: silentLogger }));
    try {
      return await use(log);
    } finally {
      await log.close();
    }
  }

  return {
    id,
    stateDir,
    withLog,
    /** A topic name that no other test uses. */
    topic: (name) => `${id}.${name}`,
    logged: (text) => lines.filter(({ message }) => message.includes(text)),

    /** Closes the app that runs here, if one does, and starts this one. */
    async start(app, options = {}) {
      await running?.close();
      const handle = await start(app, { ...defaults, ...options });
      running = handle;
      return handle;
    },

    /** Commits raw `{ key, value, timestamp?, partition?, headers? }`, to a topic that it creates if need be. */
    write: (topic, records, partitions = 3) =>
      withLog(async (log) => {
        const info = (await log.ensure([{ name: topic, partitions, policy: 'retained', internal: false }])).get(topic);
        const lanes = Array.from({ length: info.partitions }, () => []);
        for (const { key = null, value, timestamp, partition, headers = {} } of records) {
          const raw = Object.entries(headers).map(([name, text]) => ({ key: name, value: Buffer.from(text) }));
          lanes[partition ?? partitionFor(key ?? '', lanes.length)].push([key, value, timestamp, raw]);
        }
        const writes = lanes.flatMap((lane, partition) =>
          lane.length === 0 ? [] : [write({ topic, partition }, lane, info.batchBytesMax)],
        );
        if (writes.length > 0) await (await log.claim(`${id}-raw`)).commit({ writes });
      }),

    /** A topic's committed records, partition by partition, with their bytes as Latin-1 text. */
    async read(topic) {
      const records = await withLog((log) => topicRecords(log, topic));
      return records.map((record) => ({ ...record, headers: Object.fromEntries(record.headers) }));
    },

    /** The partition count of each of these topics, or undefined where it does not exist. */
    partitionCounts: (topics) =>
      withLog(async (log) => {
        const found = await log.describe(topics);
        return topics.map((topic) => found.get(topic)?.partitions);
      }),
  };
}

import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Storage } from '../../src/log/embedded/storage.ts';
import { stockAdmin } from '../cluster/stock-client.ts';

/** What an operator can do to Kafka's topics. The embedded log allows none of it, so there its cells are edited. */
export async function mishaps(site, kind) {
  const admin = kind === 'kafka' ? await stockAdmin() : undefined;
  async function edit(name, cellOf) {
    await site.withLog(() => {});
    const storage = await Storage.open(join(site.stateDir, 'log'));
    const topics = JSON.parse(storage.cell('topics'));
    const [cell, value] = cellOf(
      topics.find((topic) => topic.name === name),
      topics,
    );
    await storage.write({ cells: [[cell, JSON.stringify(value)]], batches: [] });
    await storage.close();
  }
  const setPolicy = (name, value) =>
    admin.alterConfigs({ resources: [{ type: 2, name, configEntries: [{ name: 'cleanup.policy', value }] }] });
  const policyOf = async (name) => {
    const { resources } = await admin.describeConfigs({
      resources: [{ type: 2, name, configNames: ['cleanup.policy'] }],
    });
    return resources[0].configEntries[0].configValue;
  };

  return {
    /** Deletes the records below an offset. */
    async cut(topic, partition, offset) {
      if (admin === undefined) return edit(topic, ({ number }) => [`${number}/${partition}/start`, offset]);
      const cut = () => admin.deleteTopicRecords({ topic, partitions: [{ partition, offset: String(offset) }] });
      if ((await policyOf(topic)) === 'delete') return cut();
      // Kafka deletes no records of a topic that is only compacted.
      await setPolicy(topic, 'compact,delete');
      await expect.poll(() => cut().then(() => true)).toBe(true);
      await setPolicy(topic, 'compact');
      await expect.poll(() => policyOf(topic)).toBe('compact');
    },

    /** Leaves an empty topic of that name and of one partition. */
    async recreate(name, policy) {
      if (admin === undefined) {
        return edit(name, (topic, topics) => {
          Object.assign(topic, { id: randomUUID(), number: topic.number + 1000 });
          return ['topics', topics];
        });
      }
      await admin.deleteTopics({ topics: [name] });
      await expect.poll(() => site.partitionCounts([name])).toEqual([undefined]);
      await site.withLog((log) => log.ensure([{ name, partitions: 1, policy, internal: true }]));
    },
  };
}

/** A hash of each file, but for the locks, which hold no data. */
export function filesOf(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => !/lock(\.mdb)?$/.test(name));
  const hashOf = (path) => statSync(path).isFile() && createHash('sha256').update(readFileSync(path)).digest('hex');
  return Object.fromEntries(names.map((name) => [name, hashOf(join(folder, name))]));
}

// Commits round after round to three partitions and a group, and prints each round once it is acknowledged.
import { writeSync } from 'node:fs';
import { openEmbeddedLog } from '../../../src/log/embedded/embedded-log.ts';
import { BatchWriter } from '../../../src/log/records/batch-writer.ts';

const [folder, padding] = process.argv.slice(2);
const log = await openEmbeddedLog(folder, { cleanIntervalMs: 1, dirtyBytesMin: 1, indexBytesMax: 2000 });
const topics = await log.ensure([
  { name: 'events', partitions: 2, policy: 'purged', internal: true },
  { name: 'table', partitions: 1, policy: 'compacted', internal: true },
]);
const input = { topic: 'events', partition: 0 };
const member = await new Promise((onAssigned, onFailed) => {
  const joining = { evictFirst: () => [], joinData: () => Buffer.alloc(0), assign: () => new Map() };
  log.join({ group: 'group', topics: [], ...joining, onAssigned, onFailed });
});

function write(topic, partition, keys, value) {
  const writer = new BatchWriter(topics.get(topic));
  for (let key = 0; key < keys; key++) writer.append(String(key), value, 0, []);
  return { topic, partition, batches: writer.take() };
}

async function commit(writer, paddingBytes) {
  const round = ((await log.committed('group', [input], true))[0] ?? 0) + 1;
  const padded = String(round).padEnd(paddingBytes);
  await writer.commit({
    writes: [write('events', 0, 1, padded), write('table', 0, 50, String(round)), write('events', 1, 1, padded)],
    progress: { member, offsets: [{ ...input, offset: round }] },
  });
  writeSync(1, `round ${round}\n`);
}

try {
  for (const writer = await log.claim('writer'); ; ) await commit(writer, Number(padding));
} catch (error) {
  writeSync(1, `${error.code}: ${error.message}\n`);
  await commit(await log.claim('writer'), 0);
  await log.close();
}

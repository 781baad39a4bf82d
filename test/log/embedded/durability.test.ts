import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Storage } from '../../../src/log/embedded/storage.ts';
import { append, createTopic, read, recordsOf, valuesOf } from '../../support/log-fixture.ts';
import { openEmbedded } from '../../support/logs.ts';
import { root, spawnProgram } from '../../support/process.ts';
import { tempDir } from '../../support/temp-dir.ts';
import { setUp } from './fixture.ts';

const child = ['--import', 'tsx', fileURLToPath(new URL('committing-child.ts', import.meta.url))];
const acknowledged = (stdout) => Number([...stdout.matchAll(/^round (\d+)$/gm)].at(-1)[1]);

/** Checks that the child's log holds whole rounds only, and gives how many. */
async function wholeRounds(folder) {
  const log = await openEmbedded({}, folder);
  const events = [0, 1].map((partition) => ({ topic: 'events', partition }));
  const table = { topic: 'table', partition: 0 };
  const [rounds] = await log.committed('group', events, true);
  for (const place of events) {
    expect((await valuesOf(log, place)).map(Number)).toEqual(Array.from({ length: rounds }, (_, n) => n + 1));
  }
  const rows = new Map((await recordsOf(log, table)).map(({ key, value }) => [key, Number(value)]));
  expect([...rows.values()]).toEqual(Array(50).fill(rounds));
  expect(await log.ranges([table])).toEqual([{ start: 0, end: rounds * 50 }]);
  await log.close();
  return rounds;
}

test('kill -9 amid commits and compaction loses no acknowledged commit, and shows no partial one', async () => {
  const folder = tempDir();
  let rounds = 0;
  for (const more of [1, 17, 40, 63, 90]) {
    const running = spawnProgram(process.execPath, [...child, folder, '10000'], { cwd: root });
    await running.printed('stdout', new RegExp(`round ${rounds + more}\n`));
    const { signal, stdout } = await running.kill('SIGKILL');
    expect(signal).toBe('SIGKILL');
    rounds = await wholeRounds(folder);
    expect(rounds - acknowledged(stdout)).toBeOneOf([0, 1]);
  }
});

test('a file that cannot grow fails one commit, and the process and its log go on', async () => {
  const folder = tempDir();
  const limited = ['-c', 'ulimit -f 8192 && exec "$@"', 'bash', process.execPath, ...child, folder, '1000000'];
  const { status, stdout } = await spawnProgram('bash', limited, { cwd: root }).exited;
  expect(stdout).toMatch(
    /^round \d+\nSTORAGE_FAILED: the log .*log\.mdb cannot be written: .*free some space.*\nround \d+\n$/m,
  );
  expect(status).toBe(0);
  expect(await wholeRounds(folder)).toBe(acknowledged(stdout));
});

test('a log keeps its id and its topics, and another folder has others', async () => {
  const [t, other] = [await setUp({ name: 'same' }), await setUp({ name: 'same' })];
  const identify = async ({ log }) => [log.id, (await log.describe(['same'])).get('same').id];
  const before = await identify(t);
  await t.reopen();
  expect(await identify(t)).toEqual(before);
  expect(new Set([...before, ...(await identify(other))]).size).toBe(4);
});

test('no reader sees a commit before it is acknowledged', async () => {
  const t = await setUp();
  let end = 0;
  const writing = (async () => {
    while (end < 50) end = await t.append(['k', 'v']);
  })();
  while (end < 50) expect((await read(t.log, t.place, 0)).nextOffset).toBeLessThanOrEqual(end);
  await writing;
});

test('close lets a commit that is under way finish', async () => {
  const t = await setUp();
  const committing = t.append(['k', 'x'.repeat(1_000_000)]);
  await new Promise(setImmediate);
  await t.reopen();
  expect(await committing).toBe(1);
  expect(await valuesOf(t.log, t.place)).toHaveLength(1);
});

test('a changed byte is found on reading, and compaction does not launder it', async () => {
  const t = await setUp({ policy: 'compacted' });
  await t.append(['k', 'precious']);
  const path = join(t.folder, 'log.mdb');
  await t.reopen(() => writeFileSync(path, readFileSync(path, 'latin1').replaceAll('precious', 'previous'), 'latin1'));
  await t.log.clean();
  expect(t.warnings).toMatchObject([t.place]);
  await expect(read(t.log, t.place, 0)).rejects.toMatchObject({ code: 'CORRUPT_BATCH' });
});

test('a file that is no log is refused, and left as it is', async () => {
  const folder = tempDir();
  const content = 'not a log\n'.repeat(5000);
  writeFileSync(join(folder, 'log.mdb'), content);
  await expect(openEmbedded({}, folder)).rejects.toMatchObject({ code: 'STORAGE_FAILED' });
  expect(readFileSync(join(folder, 'log.mdb'), 'utf8')).toBe(content);
});

test('a log of another format is refused, and left as it is', async () => {
  const t = await setUp();
  const path = join(t.folder, 'log.mdb');
  await t.log.close();
  const storage = await Storage.open(t.folder);
  await storage.write({ cells: [['identity', '{"format":2}']], batches: [] });
  await storage.close();
  const before = readFileSync(path);
  await expect(t.reopen()).rejects.toMatchObject({
    code: 'STATE_MISMATCH',
    message: expect.stringContaining('format 2'),
  });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test.each(['', '..', 'a b', 'é', 'x'.repeat(250)])('a topic name that Kafka refuses is refused: %j', async (name) => {
  await expect(createTopic(await openEmbedded(), { name })).rejects.toMatchObject({ code: 'TOPIC_MISCONFIGURED' });
});

test('a batch that is cut short is refused', async () => {
  const log = await openEmbedded();
  const [place] = await createTopic(log);
  const writer = await log.claim('writer');
  await append(writer, place, [['k', 'value']]);
  const batches = (await read(log, place, 0)).batches.map((batch) => batch.subarray(0, -1));
  await expect(writer.commit({ writes: [{ ...place, batches }] })).rejects.toMatchObject({ code: 'COMMIT_REFUSED' });
});

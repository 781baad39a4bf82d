import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { Changelog } from '../../src/query/watch/changelog.ts';
import { expectProblem, serve, started } from '../api/shop.ts';
import { range } from '../cluster/deployment.ts';
import { brief, iterated, memoryOf, recordsOf, watcher, withLimits } from './watcher.ts';

const KiB = 1024;

async function ready(handle, count, settings = {}) {
  const watches = range(count).map(() => iterated(handle.store('words').watch(settings)));
  await Promise.all(watches.map((watch) => watch.until('ready')));
  return watches;
}

/** Writes these keys, and takes their rows from a watcher that keeps up. */
async function writeSeen(handle, fast, keys, value) {
  await handle.produce(
    'words',
    keys.map((key) => ({ key, value })),
  );
  await rowsOf(fast, keys, value);
}

async function rowsOf(watch, keys, value) {
  const left = new Set(keys);
  return watch.until((event) => event.value === value && left.delete(event.key) && left.size === 0);
}

test('a slow watcher gets the latest value of each key, and watchers share one reader', async () => {
  const handle = await started();
  const [fast, ...slow] = await ready(handle, 20);
  const keys = [...'abcdefgh'];
  await handle.produce('words', recordsOf({ a: 'first' }));
  for (const watch of [fast, ...slow]) await watch.next();
  // With four partitions, each has taken its place on every feed once a second round has reached it.
  await writeSeen(handle, fast, keys, 'second');
  for (const watch of slow) await rowsOf(watch, keys, 'second');

  const read = vi.spyOn(Changelog.prototype, 'read');
  onTestFinished(() => read.mockRestore());
  for (const round of range(10)) await writeSeen(handle, fast, keys, `${round}`);
  // Each on its own would make 800 reads.
  expect(read.mock.calls.length).toBeLessThan(200);
  for (const watch of slow) expect(brief(await rowsOf(watch, keys, '9')).sort()).toEqual(keys.map((key) => `${key}=9`));
});

test('one that has no more room stays within it, holds up nobody, and then gets every row', async () => {
  withLimits({ watcherBytesMax: 64 * KiB });
  const handle = await started();
  const [fast, slow] = await ready(handle, 2);
  const [keys, value] = [range(1000).map(String), 'x'.repeat(KiB)];
  await writeSeen(handle, fast, keys, value);
  await fast.close();
  expect(memoryOf(handle).bytes).toBeLessThan(72 * KiB);
  expect(await rowsOf(slow, keys, value)).toHaveLength(keys.length);
});

test('slow watchers give way when all together have no more room, and lose nothing', async () => {
  withLimits({ allWatchersBytesMax: 256 * KiB });
  const handle = await started();
  const [fast] = await ready(handle, 1);
  const value = 'x'.repeat(KiB);
  const slow = [];
  for (const prefix of 'abcdefgh') {
    const keys = range(80).map((at) => prefix + at);
    slow.push([...(await ready(handle, 1, { prefix })), keys]);
    await writeSeen(handle, fast, keys, value);
    expect(memoryOf(handle).bytes).toBeLessThan(limits.allWatchersBytesMax + 64 * KiB);
  }
  for (const [watch, keys] of slow) expect(await rowsOf(watch, keys, value)).toHaveLength(keys.length);
});

test('one that is stalled on a row that others need the memory of gets a clear end', async () => {
  withLimits({ allWatchersBytesMax: 256 * KiB, slowClientMs: 20 });
  const handle = await started();
  const [stalled] = await ready(handle, 1, { key: 'a' });
  await handle.produce('words', recordsOf({ a: 'x'.repeat(256 * KiB) }));
  await stalled.next();
  await ready(handle, 1, { key: 'b' });
  await expect(stalled.next()).rejects.toMatchObject({
    code: 'OVERLOADED',
    message: expect.stringMatching(/resume it/),
  });
});

test('a client that reads nothing leaves its changes in the log', async () => {
  withLimits({ watcherBytesMax: 512 * KiB });
  const { url, handle } = await serve();
  const [fast] = await ready(handle, 1);
  const stalled = await watcher(`${url}/watch/words`);
  await stalled.until('ready');
  const keys = range(4).map(String);
  const values = range(60).map((round) => `${round}`.padEnd(100 * KiB));
  for (const value of values) await writeSeen(handle, fast, keys, value);
  await fast.close();
  expect(memoryOf(handle).bytes).toBeLessThan(1024 * KiB);
  // The sockets' buffers hold some megabytes, and the rest is one row for each key.
  expect((await rowsOf(stalled, keys, values.at(-1))).length).toBeLessThan(keys.length * values.length);
});

test('watchers have a limit of their own, and take no place among the reads that wait', async () => {
  withLimits({ watchersMax: 6, waitingRequestsMax: 1, waitingScansMax: 1 });
  const { url, get, write, handle } = await serve();
  const open = await Promise.all(range(3).map(() => watcher(`${url}/watch/words`)));
  const opening = range(3).map(() => watcher(`${url}/watch/numbers?after=numbers:0:0&timeout=60s`));
  await expect.poll(() => memoryOf(handle).shares.size).toBe(6);
  expectProblem(await get('/watch/words'), 503, 'OVERLOADED', /6 watchers/);
  await expect(handle.store('words').watch().next()).rejects.toMatchObject({ code: 'OVERLOADED' });
  expect((await get(`/stores/words/a?${await write('words', [['a', '1']])}`)).body.value).toBe('1');

  open[0].close();
  await expect.poll(() => memoryOf(handle).shares.size).toBe(5);
  await (await watcher(`${url}/watch/words`)).until('ready');
  await write(
    'numbers',
    range(20).map((key) => [key, '']),
  );
  for (const watch of await Promise.all(opening)) await watch.until('ready');
});

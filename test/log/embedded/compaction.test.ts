import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sightings } from '../../../src/log/embedded/cleaning/sightings.ts';
import { Survivors } from '../../../src/log/embedded/cleaning/survivors.ts';
import { BatchWriter } from '../../../src/log/records/batch-writer.ts';
import { RecordReader } from '../../../src/log/records/record-reader.ts';
import { read, recordsOf, valuesOf } from '../../support/log-fixture.ts';
import { tempDir } from '../../support/temp-dir.ts';
import { dayMs, setUp } from './fixture.ts';

const compacted = { policy: 'compacted' };
const keyed = (count, value) => Array.from({ length: count }, (_, n) => [`key ${n}`, value]);

test('the last record of each key stays as it was, and small batches merge', async () => {
  const t = await setUp(compacted);
  const headers = [{ key: 'h', value: Buffer.from('v') }];
  // These two keys are one and the same as UTF-8 text.
  await t.append(['a', '1', 50], [Buffer.of(0xfe), '2', 40, headers], [Buffer.of(0xff), '3', 30]);
  for (const record of [
    ['', '4', 70],
    ['a', '5', 80],
    ['a', '', 60],
  ])
    await t.append(record);
  const before = await recordsOf(t.log, t.place);
  await t.log.clean();
  expect(await recordsOf(t.log, t.place)).toEqual([1, 2, 3, 5].map((offset) => before[offset]));
  expect((await read(t.log, t.place, 0)).batches).toHaveLength(1);
  expect(await t.log.ranges([t.place])).toEqual([{ start: 0, end: 6 }]);
  expect(await valuesOf(t.log, t.place, 4)).toEqual(['']);
  expect(await t.log.offsetAt(t.place, 45)).toBe(3);
});

test('a tombstone stays for a day after it was appended, and for good while it is the last record', async () => {
  const t = await setUp(compacted);
  await t.append(['a', '1'], ['b', '2'], ['a', null, 0], ['b', null, 0]);
  expect(await t.cleanAfter(dayMs - 1)).toEqual(['2:a=null', '3:b=null']);
  await t.reopen();
  expect(await t.cleanAfter(dayMs)).toEqual(['3:b=null']);
  await t.append(['c', '3']);
  expect(await t.cleanAfter(dayMs)).toEqual(['4:c=3']);
});

test('tombstones expire on time though younger ones keep coming', async () => {
  const t = await setUp(compacted);
  for (let hour = 0; hour < 100; hour++) {
    await t.append([`key ${hour}`, null]);
    const { length } = await t.cleanAfter(dayMs / 24);
    expect(length).toBeGreaterThanOrEqual(Math.min(hour + 1, 23));
    expect(length).toBeLessThanOrEqual(52);
  }
});

test('compaction waits until there is as much new as old, or a day has passed', async () => {
  const t = await setUp(compacted);
  await t.append(...keyed(1000, 'old'));
  await t.log.clean();
  await t.append(...keyed(600, 'new'));
  expect(await t.cleanAfter()).toHaveLength(1600);
  await t.append(...keyed(600, 'new'));
  expect(await t.cleanAfter()).toHaveLength(1000);
  await t.append(...keyed(1, 'new'));
  expect(await t.cleanAfter()).toHaveLength(1001);
  expect(await t.cleanAfter(dayMs)).toHaveLength(1000);
});

test("a user's table that no group reads is compacted", async () => {
  const t = await setUp({ ...compacted, internal: false });
  await t.append(['a', '1'], ['a', '2']);
  expect(await t.cleanAfter()).toEqual(['1:a=2']);
});

test("a user's table is compacted only as far as its group has read, even before that joins", async () => {
  const t = await setUp({ ...compacted, internal: false, readBy: 'readers' });
  for (const value of ['1', '2', '3', null]) await t.append(['a', value]);
  await t.append(['b', '5']);
  expect(await t.cleanAfter(9 * dayMs)).toHaveLength(5);
  const commit = await t.subscribe('readers');
  expect(await t.cleanAfter(dayMs)).toHaveLength(5);
  await commit(2);
  expect(await t.cleanAfter(dayMs)).toEqual(['1:a=2', '2:a=3', '3:a=null', '4:b=5']);
  await commit(5);
  expect(await t.cleanAfter(dayMs)).toEqual(['4:b=5']);
});

test('a compaction stops when a group subscribes in its course', async () => {
  const t = await setUp(compacted, { indexBytesMax: 50_000 });
  await t.append(...keyed(20_000, 'old'), ...keyed(20_000, 'new'));
  const cleaned = t.log.clean();
  while (!existsSync(join(t.folder, 'log.scratch'))) await new Promise(setImmediate);
  await t.subscribe('latecomers');
  await cleaned;
  expect(await valuesOf(t.log, t.place)).toHaveLength(40_000);
});

test('a compaction that cannot spill loses nothing, says so, and is tried again', async () => {
  const t = await setUp(compacted, { indexBytesMax: 10_000 });
  await t.append(...keyed(1000, 'old'), ...keyed(1000, 'new'));
  writeFileSync(join(t.folder, 'log.scratch'), 'a file in the way');
  expect(await t.cleanAfter()).toHaveLength(2000);
  expect(t.warnings).toMatchObject([{ ...t.place, reason: expect.stringContaining('log.scratch') }]);
  expect(await t.cleanAfter(60_000)).toHaveLength(1000);
  expect(readdirSync(t.folder)).not.toContain('log.scratch');
});

test('the survivors of far more keys than fit in memory are exact', async () => {
  const folder = join(tempDir(), 'scratch');
  const keys = fc.sample(fc.nat(8000), { seed: 1, numRuns: 15_000, unbiased: true }).map(String);
  keys.push('x'.repeat(10_000), 'y'.repeat(10_000), 'x'.repeat(10_000));
  async function* sightings() {
    for (let at = 0; at < keys.length; at += 500) {
      const chunk = Sightings.withRoom(0);
      for (const [n, key] of keys.slice(at, at + 500).entries()) chunk.push(at + n, Buffer.from(key), 0, key.length);
      yield chunk;
    }
  }
  const survivors = new Survivors(folder, 4000, Infinity, async () => {});
  await survivors.find(sightings());
  expect(readdirSync(folder).length).toBeGreaterThan(1);
  const found = [];
  for (const ordinal of keys.keys()) {
    if (!survivors.covers(ordinal)) await survivors.load(ordinal);
    if (survivors.has(ordinal)) found.push(ordinal);
  }
  expect(found).toEqual([...new Map(keys.map((key, ordinal) => [key, ordinal])).values()].sort((a, b) => a - b));
});

test('copied records keep offsets that are too far apart for one batch', () => {
  const writer = new BatchWriter({ name: 'topic', batchBytesMax: 1000 });
  const offsets = [7, 9, 2 ** 31 + 6, 2 ** 31 + 7, 2 ** 40];
  for (const offset of offsets) writer.copy({ offset, key: null, value: null, timestamp: 0, headers: [] });
  const batches = writer.take();
  expect(batches).toHaveLength(3);
  expect([...new RecordReader(batches, 0)].map(({ offset }) => offset)).toEqual(offsets);
});

test('any history of writes, cleanings and restarts replays to the same table', async () => {
  const record = fc.tuple(fc.nat(30).map(String), fc.option(fc.constantFrom(0, 5, 100_000), { freq: 3 }));
  const step = fc.record({ records: fc.array(record, { minLength: 1 }), hours: fc.nat(20), action: fc.nat(4) });
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 20 }), async (steps) => {
    const t = await setUp(compacted, { indexBytesMax: 1000 });
    const table = new Map();
    let end = 0;
    for (const { records, hours, action } of steps) {
      for (const [key, size] of records) table.set(key, { offset: end++, size, at: t.clock.now });
      await t.append(...records.map(([key, size]) => [key, size === null ? null : 'x'.repeat(size)]));
      t.clock.now += (hours * dayMs) / 24;
      await (action === 0 ? t.reopen() : t.log.clean());
      const replayed = new Map(
        (await recordsOf(t.log, t.place)).map((r) => [r.key, [r.offset, r.value?.length ?? null]]),
      );
      for (const [key, { offset, size, at }] of table) {
        const mayBeGone = size === null && at + dayMs <= t.clock.now && offset < end - 1;
        if (!mayBeGone || replayed.has(key)) expect(replayed.get(key)).toEqual([offset, size]);
      }
    }
    expect(t.warnings).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

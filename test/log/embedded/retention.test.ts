import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planOf } from '../../../src/dsl/topology.ts';
import { codec, topology } from '../../../src/index.ts';
import { timestampMax } from '../../../src/model/timestamp.ts';
import { prepareTopics } from '../../../src/runtime/layout.ts';
import { append, valuesOf } from '../../support/log-fixture.ts';
import { dayMs, setUp } from './fixture.ts';

test.each([
  [false, 7],
  [true, 30],
])('records go by append time, whatever their timestamp (internal: %s, %i days)', async (internal, days) => {
  const t = await setUp({ internal });
  await t.append(['future', 'a', timestampMax], ['ancient', 'b', 0]);
  t.clock.now += dayMs;
  await t.append(['ancient', 'c', 0]);
  expect(await t.cleanAfter((days - 1) * dayMs - 1)).toHaveLength(3);
  expect(await t.cleanAfter(1)).toEqual(['2:ancient=c']);
  expect(await t.cleanAfter(dayMs)).toEqual([]);
  await t.reopen();
  expect(await t.log.ranges([t.place])).toEqual([{ start: 3, end: 3 }]);
  expect(await t.append(['k', 'd'])).toBe(4);
});

test('a partition past its size loses its oldest batches', async () => {
  const t = await setUp({}, { retentionBytes: 25_000 });
  for (let n = 0; n < 10; n++) await t.append(['k', 'x'.repeat(10_000)]);
  await t.log.clean();
  expect(await t.log.ranges([t.place])).toEqual([{ start: 7, end: 10 }]);
});

test('what any subscribed group has not read outlasts age, size and a restart', async () => {
  const t = await setUp({}, { retentionBytes: 1 });
  await t.subscribe('slow');
  const commitFast = await t.subscribe('fast');
  await t.append(['k', 'a']);
  await t.append(['k', 'b'], ['k', 'c']);
  await commitFast(3);
  await t.reopen();
  expect(await t.cleanAfter(100 * dayMs)).toHaveLength(3);
  const commitSlow = await t.subscribe('slow');
  await commitSlow(2);
  expect(await t.cleanAfter()).toEqual(['1:k=b', '2:k=c']);
  await commitSlow(3);
  expect(await t.cleanAfter()).toEqual([]);
});

test('a purged topic loses records only by purge, and only those that were read', async () => {
  const t = await setUp({ policy: 'purged' }, { retentionBytes: 1 });
  await t.append(['k', 'a'], ['k', 'b']);
  await t.append(['k', 'c']);
  expect(await t.cleanAfter(100 * dayMs)).toHaveLength(3);
  await (await t.subscribe('readers'))(1);
  await t.log.purge([{ ...t.place, offset: 3 }]);
  expect(await t.cleanAfter()).toEqual(['1:k=b', '2:k=c']);
  await expect(t.log.purge([{ ...t.place, offset: 4 }])).rejects.toMatchObject({ code: 'OFFSET_OUT_OF_RANGE' });
});

test('a compacted topic cannot be purged', async () => {
  const t = await setUp({ policy: 'compacted' });
  await t.append(['k', 'a']);
  await expect(t.log.purge([{ ...t.place, offset: 1 }])).rejects.toMatchObject({ code: 'TOPIC_MISCONFIGURED' });
});

test('cleaning happens by itself, when only the clock has moved', async () => {
  const t = await setUp({}, { cleanIntervalMs: 5 });
  await t.append(['k', 'a']);
  expect(await t.cleanAfter()).toHaveLength(1);
  t.clock.now += 30 * dayMs;
  await expect.poll(() => valuesOf(t.log, t.place)).toEqual([]);
});

test.each(['compacted', 'purged', 'retained'])(
  'the file stops growing under endless writes to a %s topic',
  async (policy) => {
    const t = await setUp({ policy }, { retentionBytes: 500_000 });
    const sizes = [];
    let writtenBytes = 0;
    for (let round = 0; round < 120; round++) {
      // Uneven, because a large value needs a run of free pages.
      for (const count of [3, 200 + ((round * 37) % 300), 50]) {
        const end = await t.append(...Array.from({ length: count }, (_, n) => [`key ${n}`, 'x'.repeat(1000)]));
        if (policy === 'purged') await t.log.purge([{ ...t.place, offset: end - 1 }]);
        writtenBytes += count * 1000;
      }
      await t.log.clean();
      sizes.push(statSync(join(t.folder, 'log.mdb')).size);
    }
    expect(sizes.at(-1)).toBeLessThan(writtenBytes / 8);
    expect(sizes.at(-1)).toBeLessThan(sizes[60] * 1.3);
  },
);

test.each([
  ['compacted if it is missing', undefined, ['2']],
  ['kept whole if it had a retention', 'retained', ['1', '2']],
])("a global table's topic is %s", async (_, policy, values) => {
  const app = topology('shop');
  app.globalTable('cities', { key: codec.string(), value: codec.string(), partitions: 1 });
  const t = await setUp({}, { retentionBytes: 1 });
  if (policy) await t.log.ensure([{ name: 'cities', partitions: 1, policy, internal: false }]);
  await prepareTopics(planOf(app), t.log);
  const place = { topic: 'cities', partition: 0 };
  const writer = await t.log.claim('load');
  for (const value of ['1', '2']) await append(writer, place, [['a', value]]);
  await t.cleanAfter(100 * dayMs);
  expect(await valuesOf(t.log, place)).toEqual(values);
});

test("an app's sources keep what is loaded before its first run", async () => {
  const app = topology('shop');
  const texts = { key: codec.string(), value: codec.string(), partitions: 1 };
  app.stream('orders', texts).to('copies');
  app.table('prices', { ...texts, store: 'prices' });
  const t = await setUp({}, { retentionBytes: 1 });
  await prepareTopics(planOf(app), t.log);
  const places = ['orders', 'prices'].map((topic) => ({ topic, partition: 0 }));
  const writer = await t.log.claim('load');
  for (const place of places) for (const value of ['1', '2']) await append(writer, place, [['a', value]]);
  await t.cleanAfter(9 * dayMs);
  for (const place of places) expect(await valuesOf(t.log, place)).toEqual(['1', '2']);
});

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { client } from '../api/shop.ts';
import { appSite, logKinds, rowsOf } from '../support/app.ts';
import { mishaps } from './mishaps.ts';

const recordsFor = (keys) => [...keys].map((key) => ({ key, value: 'v' }));

function counting(site) {
  const app = topology(site.id, { key: codec.string(), value: codec.string() });
  app.stream(site.topic('in'), { partitions: 1 }).groupByKey().count({ store: 'counts' });
  return app;
}

async function countOver(site, keys, options) {
  const handle = await site.start(counting(site), options);
  await handle.produce(site.topic('in'), recordsFor(keys));
  const rows = await rowsOf(handle.store('counts'));
  await handle.close();
  return Object.fromEntries(rows);
}

describe.each(logKinds)('records that were deleted from the %s log', (kind) => {
  test("a changelog's head refuses the start, with or without the store, until the loss is accepted", async () => {
    const site = appSite(kind);
    const changelog = `${site.id}-counts-changelog`;
    await countOver(site, 'ab');
    await countOver(site, 'cd');
    const { offset } = (await site.read(changelog)).find(({ key }) => key === 'c');
    await (await mishaps(site, kind)).cut(changelog, 0, offset);
    const refusal = {
      code: 'STATE_MISMATCH',
      message: expect.stringMatching(
        `^offsets 0 to ${offset - 1} of topic ${changelog}, partition 0 .* --accept-loss ${changelog} `,
      ),
    };
    const removeStores = () => rmSync(join(site.stateDir, 'stores'), { recursive: true });
    await expect(site.start(counting(site))).rejects.toMatchObject(refusal);
    // The store that had the lost rows gives them up too, or its answers would differ from those of any other copy.
    expect(await countOver(site, 'ac', { acceptLoss: [changelog] })).toEqual({ a: 1, c: 2, d: 1 });
    removeStores();
    expect(await countOver(site, 'a')).toEqual({ a: 2, c: 2, d: 1 });

    removeStores();
    await (await mishaps(site, kind)).cut(changelog, 0, offset + 1);
    await expect(site.start(counting(site))).rejects.toThrow(`offsets ${offset} to ${offset} of topic ${changelog}`);
  });

  test('unread input stops its task, which says so and stays readable, until the loss is accepted', async () => {
    const site = appSite(kind);
    const topic = site.topic('in');
    await countOver(site, 'a');
    await site.write(topic, recordsFor('bcd'));
    const [, b, c, d] = (await site.read(topic)).map(({ offset }) => offset);
    await (await mishaps(site, kind)).cut(topic, 0, d);
    const { get } = client((await site.start(counting(site), { port: 0 })).url);
    // On Kafka, the task may not have passed the marker before `b`.
    const cause = expect.stringMatching(
      `^offsets (${b}|1) to ${c} of topic ${topic}, partition 0 .* --accept-loss ${topic} `,
    );
    await expect.poll(() => site.logged('a task stopped')).toMatchObject([{ code: 'OFFSET_OUT_OF_RANGE', cause }]);
    expect((await get('/cluster/stores/counts')).body.partitions).toMatchObject([{ state: 'stopped', error: cause }]);
    expect((await get('/stores/counts/a')).body.value).toBe(1);
    expect((await get('/stores/counts/d?after=now&timeout=300ms')).status).toBe(503);

    expect(await countOver(site, 'a', { acceptLoss: [topic] })).toEqual({ a: 2, d: 1 });
    expect(await countOver(site, 'a')).toEqual({ a: 3, d: 1 });
  });

  test("the checkpoints' head refuses the start, since input would count twice", async () => {
    const site = appSite(kind);
    await countOver(site, 'a');
    await (await mishaps(site, kind)).cut(`${site.id}-checkpoints`, 0, 1);
    await expect(site.start(counting(site))).rejects.toThrow(
      /offsets 0 to 0 of topic .*-checkpoints, .* a second time/,
    );
  });
});

test('a global table names the records that it missed, and holds what its topic has left', async () => {
  const site = appSite();
  const app = topology(site.id, { key: codec.string(), value: codec.string() });
  app.globalTable('cities', { partitions: 1, store: 'cities' });
  await site.write('cities', recordsFor('a'), 1);
  await site.start(app);
  await site.write('cities', recordsFor('bcd'));
  await (await mishaps(site, 'embedded')).cut('cities', 0, 3);
  expect(await rowsOf((await site.start(app)).store('cities'))).toEqual([['d', 'v']]);
  expect(site.logged('has left')).toMatchObject([
    { level: 'warn', cause: expect.stringContaining('offsets 1 to 2 of topic cities') },
  ]);
});

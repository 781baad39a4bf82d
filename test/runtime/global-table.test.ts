import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codec, Type, topology } from 'stillwell';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LmdbStore } from '../../src/state/lmdb/lmdb-store.ts';
import { client, expectProblem } from '../api/shop.ts';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';
import { tempDir } from '../support/temp-dir.ts';

const text = { key: codec.string(), value: codec.string() };
const recordsFor = (keys, value = 'v') => [...keys].map((key) => ({ key, value }));
const storesOf = (site) => join(site.stateDir, 'stores');

function onlyGlobal(site, options = {}) {
  const app = topology(site.id, text);
  app.globalTable(site.topic('cities'), { partitions: 3, store: 'cities', writable: true, ...options });
  return app;
}

/** Each order names a city, and `placed` has what the join made of it. */
function withJoin(site, options = {}) {
  const app = topology(site.id, text);
  const cities = app.globalTable(site.topic('cities'), { partitions: 3, store: 'cities', ...options });
  app
    .stream(site.topic('orders'), { partitions: 2 })
    .leftJoin(
      cities,
      (city) => city,
      (_, city) => `${city}`,
    )
    .toTable({ store: 'placed', value: codec.string() });
  return app;
}

/** Changes the stamp of the copy on disk. */
async function restamp(site, changes) {
  const store = await LmdbStore.open(join(storesOf(site), site.id, 'cities', '0'), true);
  await store.write(new Map([['only-on-disk', { value: 'v', timestamp: 0 }]]), { ...store.stamp, ...changes });
  await store.close();
}

describe.each(logKinds)('a global table on the %s log', (kind) => {
  test('makes an app by itself, and is written and read over HTTP', async () => {
    const site = appSite(kind);
    const { url } = await site.start(onlyGlobal(site), { port: 0 });
    const { get, post, write, keys } = client(url);
    const topic = site.topic('cities');
    const after = await write(
      topic,
      [...'dcba'].map((key) => [key, key.toUpperCase()]),
    );
    const { body } = await get(`/stores/cities/a?${after}`);
    expect(body).toMatchObject({ key: 'a', value: 'A', servedBy: url, role: 'active', stale: false });
    expect((await get(`/stores/cities/b?after=${body.position}&consistency=active`)).body.value).toBe('B');

    await write(topic, [['b', null]]);
    expect(await keys('/stores/cities?after=now')).toEqual([...'acd']);
    expectProblem(await get('/stores/cities/b'), 404, 'KEY_NOT_FOUND', /no key/);
    const { next } = (await get('/stores/cities?limit=1&reverse')).body;
    expect(await keys(`/stores/cities?reverse&cursor=${next}`)).toEqual([...'ca']);
    const { rows } = (await post('/stores/cities/lookup', { keys: [...'abcd'] })).body;
    expect(rows.map(({ found }) => found)).toEqual([true, false, true, true]);

    expectProblem(await get(`/stores/cities/a?after=${topic}:2:999&timeout=0`), 503, 'UNAVAILABLE', /lags/);
    expectProblem(await post(`/topics/${topic}/rows`, ['x']), 400, 'BAD_REQUEST', /need a key/);
    expect((await get('/readyz')).status).toBe(200);
    expect((await get('/stores')).body.stores).toMatchObject([{ name: 'cities', kind: 'global', partitions: 3 }]);
    expect((await get('/cluster/stores/cities')).body.partitions).toEqual(
      [0, 1, 2].map((partition) => ({ partition, active: url, standbys: [], state: 'running', lag: 0, skipped: 0 })),
    );
  });

  test('is loaded before a waiting record is joined, through a small buffer and whatever the partitioner', async () => {
    const site = appSite(kind);
    const cities = Array.from({ length: 20_000 }, (_, n) => ({
      key: `${n}`,
      value: `${n}`.padEnd(100),
      partition: n % 5,
    }));
    await site.write(site.topic('cities'), cities, 5);
    await site.write(site.topic('orders'), recordsFor('abcd', '19999'), 2);
    const handle = await site.start(withJoin(site), { bufferMib: 1 });
    expect(await handle.store('cities').lookup('19998', { timeout: 0 })).toMatchObject({ stale: false });
    expect(await rowsOf(handle.store('placed'))).toEqual([...'abcd'].map((key) => [key, cities.at(-1).value]));
    expect(await rowsOf(handle.store('cities'))).toHaveLength(cities.length);
  });

  test('a row is met by any later record, and never called absent, even while the copy is behind', async () => {
    const site = appSite(kind);
    const handle = await site.start(withJoin(site, { partitions: 1 }));
    const filler = recordsFor(Array.from({ length: 50_000 }, (_, n) => `${n}`));
    await handle.produce(site.topic('cities'), [...filler, { key: 'last', value: 'Oslo' }]);
    const direct = handle.store('cities').get('last');
    const { position } = await handle.produce(site.topic('orders'), [{ key: 'a', value: 'last' }]);
    expect(await handle.store('placed').get('a', { after: position })).toBe('Oslo');
    expect(await direct).toBe('Oslo');
  });

  test('goes on from its own offsets, unless it may have missed a delete or came from another topic', async () => {
    const site = appSite(kind);
    const keysAfter = async (records) => {
      await site.write(site.topic('cities'), records);
      const handle = await site.start(onlyGlobal(site));
      const rows = await rowsOf(handle.store('cities'), {});
      await handle.close();
      return rows.map(([key]) => key);
    };
    expect(await keysAfter(recordsFor('abc'))).toEqual([...'abc']);
    await restamp(site, {});
    expect(await keysAfter([...recordsFor('a', null), ...recordsFor('d')])).toEqual([...'bcd', 'only-on-disk']);
    await restamp(site, { currentAtMs: 0 });
    expect(await keysAfter(recordsFor('e'))).toEqual([...'bcde']);
    expect(site.logged('too old')).toHaveLength(1);
    await restamp(site, { changelogId: 'another' });
    await expect(site.start(onlyGlobal(site))).rejects.toMatchObject({ code: 'STATE_MISMATCH' });
  });

  test.each(['latest', 2000])('with startAt %s, a new copy begins where the first one did', async (startAt) => {
    const site = appSite(kind);
    await site.write(
      site.topic('cities'),
      [...'abc'].map((key) => ({ key, value: 'v', timestamp: 1000 })),
    );
    const first = await site.start(onlyGlobal(site, { startAt }));
    await first.produce(site.topic('cities'), recordsFor('xyz'));
    expect((await rowsOf(first.store('cities'))).map(([key]) => key)).toEqual([...'xyz']);
    await first.close();
    rmSync(storesOf(site), { recursive: true });
    const second = await site.start(onlyGlobal(site, { startAt }));
    expect((await rowsOf(second.store('cities'))).map(([key]) => key)).toEqual([...'xyz']);
  });

  const value = codec.json(Type.String());
  const withUnfit = ['"A"', '{', '7', '"D"'].map((json, at) => ({ key: 'abcd'[at], value: json, partition: 1 }));

  test('skips, counts and logs a record that it cannot decode', async () => {
    const site = appSite(kind);
    await site.write(site.topic('cities'), withUnfit);
    const handle = await site.start(onlyGlobal(site, { value }), { port: 0 });
    expect(Object.fromEntries(await rowsOf(handle.store('cities')))).toEqual({ a: 'A', d: 'D' });
    expect(site.logged('skipped a record')).toMatchObject([{ store: 'cities', partition: 1, offset: 1 }]);
    const { partitions } = (await client(handle.url).get('/cluster/stores/cities')).body;
    expect(partitions.map(({ skipped }) => skipped)).toEqual([0, 2, 0]);
  });

  test.each(['before', 'after'])('can stop at one, written %s the start, and its joins stop too', async (when) => {
    const site = appSite(kind);
    const topic = site.topic('cities');
    const isOdd = (city) => city === 'odd';
    // A write checks the time as well, so the callback turns on the record only once that has passed.
    let callsLeft = when === 'before' ? 0 : 1;
    const timestamp = (city) => (isOdd(city) && callsLeft-- <= 0 ? -1 : 0);
    const records = ['A', 'odd', 'C'].map((city, at) => ({ key: 'abc'[at], value: city, partition: 0 }));
    if (when === 'before') await site.write(topic, records);
    const handle = await site.start(withJoin(site, { onError: 'stop', timestamp }), { port: 0 });
    if (when === 'after') await handle.produce(topic, records);
    const { get } = client(handle.url);
    const statusOf = async (store) => (await get(`/cluster/stores/${store}`)).body.partitions[0];
    const stopped = { state: 'stopped', error: expect.stringContaining(`${topic}:0:1`) };
    await expect.poll(() => statusOf('placed'), { timeout: 20_000 }).toMatchObject(stopped);
    expect(await statusOf('cities')).toMatchObject(stopped);
    expect((await get('/stores/cities/a')).body).toMatchObject({ value: 'A', stale: true });
    expectProblem(await get('/stores/cities/c'), 503, 'UNAVAILABLE', /stopped at the record/);
  });

  test('its file is loaded before those of streams, and shows once the instance is ready', async () => {
    const site = appSite(kind);
    const [orders, cities] = ['orders.csv', 'cities.csv'].map((name) => join(tempDir(), name));
    writeFileSync(orders, 'id,city\n1,osl\n');
    writeFileSync(cities, 'code,name\nosl,Oslo\n');
    const app = topology(site.id, { key: codec.string(), value: codec.json() });
    const table = app.globalTable(site.topic('cities'), { partitions: 3, store: 'cities' });
    app
      .stream(site.topic('orders'), { partitions: 2 })
      .join(
        table,
        ({ city }) => city,
        (_, { name }) => name,
      )
      .toTable({ store: 'placed' });
    const load = [
      { topic: site.topic('orders'), file: orders, keyField: 'id' },
      { topic: site.topic('cities'), file: cities, keyField: 'code' },
    ];
    const handle = await site.start(app, { load });
    expect(await rowsOf(handle.store('cities'), {})).toEqual([['osl', { code: 'osl', name: 'Oslo' }]]);
    expect(await handle.store('placed').get('1', now)).toBe('Oslo');
  });
});

test('a running copy that stalled for half of the tombstone retention is rebuilt, and its joins go on', async () => {
  const site = appSite();
  // So long that the copy does not look at the log again during the test.
  const handle = await site.start(withJoin(site), { sessionTimeout: '5m' });
  await handle.produce(site.topic('cities'), recordsFor('ab', 'old'));
  expect(await rowsOf(handle.store('cities'))).toHaveLength(2);
  const realNow = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + 13 * 3_600_000);
  onTestFinished(() => clock.mockRestore());
  await handle.produce(site.topic('cities'), recordsFor('a', 'new'));
  await handle.produce(
    site.topic('orders'),
    [...'ab'].map((key) => ({ key, value: key })),
  );
  expect(Object.fromEntries(await rowsOf(handle.store('placed')))).toEqual({ a: 'new', b: 'old' });
  expect(site.logged('too old')).toHaveLength(1);
});

import { codec, topology, windows } from 'stillwell';
import { describe, expect, test, vi } from 'vitest';
import { find } from '../../src/query/find.ts';
import { appSite, now } from '../support/app.ts';
import { seeded } from '../support/seeded.ts';
import { expectProblem, serve } from './shop.ts';
import { all, run, sites } from './sites.ts';

describe.each(sites)('on $name', (site) => {
  test('every kind of store counts the rows that its scan gives, as they come, change and go', async () => {
    const { handles, input, get } = await run(site, (app, topic, options) => {
      const changes = app.table(topic, { ...options, store: 'versions', history: '1d' }).toStream();
      changes.to(`${topic}-copy`);
      changes.toTable({ store: 'latest' });
      const grouped = changes.filter((value) => value !== null).groupByKey();
      grouped.windowedBy(windows.tumbling({ size: 10, grace: 0 })).count({ store: 'windows', retention: 50 });
      grouped.windowedBy(windows.session({ gap: 10 })).count({ store: 'sessions', retention: '1d' });
      app.globalTable(`${topic}-global`, { ...options, store: 'global' });
    });
    const stores = ['versions', 'latest', 'global', 'windows', 'sessions'];
    for (const store of stores) expect((await get(`/count/${store}`)).body).toEqual({ count: 0, stale: false });

    const random = seeded(6);
    const keys = new Set();
    for (let round = 0; round < 2; round++) {
      const records = Array.from({ length: 100 }, (_, at) => ({
        key: `key-${random(40)}`,
        value: random(3) === 0 ? null : 'v',
        timestamp: 100 * round + at,
      }));
      for (const { key, value } of records) keys[value === null ? 'delete' : 'add'](key);
      for (const topic of [input, `${input}-global`]) await handles[0].produce(topic, records);
      for (const [at, store] of stores.entries()) {
        const { body } = await get(`/count/${store}?after=now&timeout=60s&consistency=active`);
        const count = at < 3 ? keys.size : (await all(handles[0].store(store).scan(now))).length;
        expect([store, body, await handles.at(-1).store(store).count(now)]).toEqual([
          store,
          { count, stale: false },
          count,
        ]);
      }
    }
  });
});

test('counts outlast a restart, where a global table takes its own from the disk', async () => {
  const site = appSite();
  const app = topology(site.id, { key: codec.string(), value: codec.string() });
  app.table('a', { store: 'a' });
  app.globalTable('b', { store: 'b' });
  const counts = [];
  for (const changes of [{ x: '1', y: '1', z: '1' }, { x: '2', y: null, w: null }, {}]) {
    const handle = await site.start(app);
    const records = Object.entries(changes).map(([key, value]) => ({ key, value }));
    for (const name of 'ab') {
      await handle.produce(name, records);
      counts.push(await handle.store(name).count(now));
    }
  }
  expect(counts).toEqual([3, 3, 2, 2, 2, 2]);
});

test('a store whose commit has no count is scanned, once', () => {
  const range = vi.fn(() => ['a', 'b']);
  const copy = { spec: { name: 'lost' }, rows: { range }, registers: new Map() };
  const counts = [copy, copy, { ...copy, registers: new Map([['rows:lost', 7]]) }];
  expect(counts.map((it) => find(it, { kind: 'count' }).count)).toEqual([2, 2, 7]);
  expect(range).toHaveBeenCalledOnce();
});

test('a count refuses what it cannot answer', async () => {
  const { get } = await serve();
  expectProblem(await get('/count/secret'), 404, 'STORE_NOT_FOUND', /secret/);
  expectProblem(await get('/count/words?prefix=a'), 400, 'BAD_REQUEST', /"prefix" is no parameter/);
  expectProblem(await get('/count/words?after=words:0:99&timeout=0'), 503, 'UNAVAILABLE', /words/);
  expect((await get('/openapi.json')).body.paths['/count/words'].get.operationId).toBe('count-words');
});

import { codec, topology } from 'stillwell';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { EventIds } from '../../src/query/watch/event-id.ts';
import { expectProblem, serve, shop, started } from '../api/shop.ts';
import { appSite, logKinds } from '../support/app.ts';
import { brief, iterated, recordsOf, watcher, withLimits } from './watcher.ts';

const hourMs = 3_600_000;

function later(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

test('every id from ready on goes on just after its event, and an earlier one starts over', async () => {
  const { url, write } = await serve();
  const first = await watcher(`${url}/watch/words?${await write('words', [['old', '0']])}`);
  const ids = [];
  const events = [];
  const take = async () => {
    events.push(...brief([await first.next()]));
    ids.push(first.id);
  };
  for (const _ of ['old', 'ready']) await take();
  await write(
    'words',
    [...'abcdefgh'].map((key) => [key, '1']),
  );
  for (const _ of 'abcdefgh') await take();

  const again = await watcher(`${url}/watch/words`, ids[0]);
  expect(await again.next()).toEqual({ type: 'reset', reason: 'the id is from before ready' });
  expect(brief(await again.until('ready'))).toEqual([...[...'abcdefgh'].map((key) => `${key}=1`), 'old=0', 'ready']);
  for (let at = 1; at < ids.length - 1; at++) {
    const resumed = await watcher(`${url}/watch/words`, ids[at]);
    const rest = [];
    for (const _ of events.slice(at + 1)) rest.push(await resumed.next());
    expect(brief(rest).sort()).toEqual(events.slice(at + 1).sort());
  }
});

test('an id of another store, filter or log gets reset, and a forged one 400', async () => {
  const [{ url, get, handle }, elsewhere] = [await serve(), await serve()];
  const first = await watcher(`${url}/watch/words?from=a&to=a`);
  await first.until('ready');
  for (const [address, reason] of [
    [`${url}/watch/people?from=a&to=a`, /another store/],
    [`${url}/watch/words?from=a`, /other keys/],
    [`${url}/watch/words?key=a`, /other keys/],
    [`${elsewhere.url}/watch/words?from=a&to=a`, /another log/],
  ]) {
    const events = await (await watcher(address, first.id)).until('ready');
    expect(events).toMatchObject([{ type: 'reset', reason: expect.stringMatching(reason) }, { type: 'ready' }]);
  }
  const changed = [...first.id].map((char, at, { length }) =>
    [first.id.slice(0, at), char === 'A' ? 'B' : 'A', first.id.slice(at + 1, length)].join(''),
  );
  for (const id of ['7', 'not an id', first.id.slice(0, -1), `${first.id}AAAA`, 'A'.repeat(50_000), ...changed]) {
    const answer = await get('/watch/words?from=a&to=a', { headers: { 'last-event-id': id } });
    expectProblem(answer, 400, 'BAD_REQUEST', /^Last-Event-ID/);
  }
  await expect(handle.store('words').watch({ lastEventId: '7' }).next()).rejects.toThrow(/lastEventId/);
});

test('an id that is older than half the tombstone retention goes on only if nothing was written since', async () => {
  const { url, write, get } = await serve();
  const [quiet, busy] = [await watcher(`${url}/watch/people`), await watcher(`${url}/watch/words`)];
  for (const watch of [quiet, busy]) {
    await watch.until('ready');
    watch.close();
  }
  for (const value of '12') await get(`/stores/words?${await write('words', [['a', value]])}`);

  later(11 * hourMs);
  expect(brief([await (await watcher(`${url}/watch/words`, busy.id)).next()])).toEqual(['a=2']);
  later(2 * hourMs);
  const events = await (await watcher(`${url}/watch/words`, busy.id)).until('ready');
  expect(events).toMatchObject([{ reason: expect.stringMatching(/forgotten a delete/) }, { value: '2' }, {}]);
  const resumed = await watcher(`${url}/watch/people`, quiet.id);
  await get(`/stores/people?${await write('people', [['ann', { customer: 'ann', cents: 1 }]])}`);
  expect(await resumed.next()).toMatchObject({ type: 'row', key: 'ann' });
});

test('an id takes under 2 KB at 256 partitions of a billion changes each', () => {
  const changelog = { store: { name: 'rows' }, origin: 'log', topic: { partitions: 256 }, ageMsMax: hourMs };
  const ids = new EventIds(changelog, { range: { from: '', below: null } });
  const sinceMs = Date.now();
  const standings = (base, ahead) =>
    Array.from({ length: 256 }, (_, at) => ({ offset: base + at, seenTo: base + at + ahead * at, sinceMs }));
  expect(ids.format(standings(1e9, 0)).length).toBeLessThan(2000);
  for (const some of [standings(0, 0), standings(2 ** 50, 1000)]) expect(ids.parse(ids.format(some))).toEqual(some);
});

test('a wrong filter or an unmet bound is a plain problem', async () => {
  const { get, handle } = await serve(shop());
  for (const [path, detail] of Object.entries({
    'words?key=a&prefix=a': /^key does not go with prefix/,
    'words?limit=1': /"limit" is no parameter/,
    'words?after=soon': /^after/,
  }))
    expectProblem(await get(`/watch/${path}`), 400, 'BAD_REQUEST', detail);
  for (const name of ['key', 'from', 'to', 'prefix'])
    expectProblem(await get(`/watch/numbers?${name}=x`), 400, 'INVALID_DATA', new RegExp(`^${name}`));
  expectProblem(await get(`/watch/words?key=${'k'.repeat(4001)}`), 400, 'KEY_TOO_LONG', /4000/);
  expectProblem(await get('/watch/secret'), 404, 'STORE_NOT_FOUND', /no store/);
  expectProblem(await get('/watch/words?after=words:0:5&timeout=0'), 503, 'UNAVAILABLE', /words/);
  await expect(handle.store('numbers').watch({ key: 'x' }).next()).rejects.toMatchObject({ code: 'INVALID_KEY' });
});

describe.each(logKinds)('on the %s log', (kind) => {
  test('an id outlasts a restart, but not a new version of the store', async () => {
    const site = appSite(kind);
    const topic = site.topic('in');
    async function start(options) {
      const app = topology(site.id, { key: codec.string(), value: codec.string() });
      app.table(topic, { store: 'rows', partitions: 1, writable: true, ...options });
      return site.start(app);
    }
    const first = iterated((await start()).store('rows').watch());
    await first.until('ready');
    const handle = await start();
    await handle.produce(topic, recordsOf({ a: 'x' }));
    expect(await first.next()).toBeUndefined();
    expect(brief([await iterated(handle.store('rows').watch({ lastEventId: first.id })).next()])).toEqual(['a=x']);

    const next = await start({ version: 2, migrate: (old) => old.toUpperCase() });
    const events = await iterated(next.store('rows').watch({ lastEventId: first.id })).until('ready');
    expect(brief(events)).toEqual(['reset', 'a=X', 'ready']);
  });
});

test('a global table skips for its watchers what it skips itself, or ends them where it stops', async () => {
  for (const onError of ['dead-letter', 'stop']) {
    const site = appSite();
    const app = topology(site.id, { key: codec.string(), value: codec.json() });
    const indexes = { at: { key: codec.int32(), of: ({ at }) => (at === 2 ? 'unfit' : at) } };
    app.globalTable('cities', { store: 'cities', partitions: 1, onError, indexes });
    const handle = await site.start(app, { port: 0 });
    const watch = await watcher(`${handle.url}/watch/cities`);
    await watch.until('ready');
    for (const at of [1, 2, 3]) {
      await handle.produce('cities', [{ key: `k${at}`, value: { at } }]);
      if (at === 1) expect(await watch.next()).toMatchObject({ key: 'k1' });
    }
    if (onError === 'dead-letter') expect(await watch.next()).toMatchObject({ key: 'k3' });
    else {
      expect(await watch.next()).toMatchObject({ type: 'error', status: 503, code: 'UNAVAILABLE' });
      expect(await watch.next()).toBeUndefined();
      expect((await fetch(`${handle.url}/watch/cities`)).status).toBe(503);
    }
  }
});

test('an id from just after a snapshot gives nothing older than its later pages, or else reset', async () => {
  const app = topology('pages', { key: codec.string(), value: codec.string() });
  app.table('rows', { store: 'rows', partitions: 1 });
  const handle = await started(app);
  const rows = handle.store('rows');
  const write = async (byKey) => rows.get('a', { after: (await handle.produce('rows', recordsOf(byKey))).position });
  // More than a page or a fetch takes.
  const large = 'x'.repeat(600_000);
  await write({ a: large, z: '0' });
  const first = iterated(rows.watch());
  await first.next();
  for (const change of [{ z: '1' }, { m: large }, { z: '2' }]) await write(change);
  expect((await first.until('ready')).at(-2)).toMatchObject({ key: 'z', value: '2' });

  const resume = () => iterated(rows.watch({ lastEventId: first.id }));
  expect((await resume().until(({ key }) => key === 'z')).at(-1).value).toBe('2');
  withLimits({ watcherBytesMax: 100_000 });
  expect(await resume().next()).toMatchObject({ type: 'reset', reason: expect.stringMatching(/after a snapshot/) });
});

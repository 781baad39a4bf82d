import Fastify from 'fastify';
import { routes } from 'stillwell/fastify';
import { expect, test } from 'vitest';
import { expectProblem, serve, shop, started } from '../api/shop.ts';
import { brief, iterated, memoryOf, recordsOf, watcher, withLimits } from './watcher.ts';

test("users' text cannot break the framing, and keys and values have their JSON forms", async () => {
  const { url, write } = await serve();
  const texts = ['a\n\nevent: ready\ndata: {}\n\n', '\rid: 1\r\r', ': \u2028\u0085\0', '\ufeff', '😀\n'.repeat(40_000)];
  const pairs = texts.map((text) => [text.slice(0, 99), text]);
  const live = await watcher(`${url}/watch/words`);
  await live.until('ready');
  for (const [key, value] of pairs) {
    const after = await write('words', [[key, value]]);
    const later = await watcher(`${url}/watch/words?key=${encodeURIComponent(key)}&${after}`);
    for (const watch of [live, later]) expect(await watch.next()).toMatchObject({ type: 'row', key, value });
  }
  const long = '9007199254740993';
  const longs = await watcher(`${url}/watch/longs?key=${long}&${await write('longs', [[long, long]])}`);
  expect(await longs.next()).toMatchObject({ key: long, value: long });
});

test('a quiet watch gets comments, with an id that has passed the changes of other keys', async () => {
  withLimits({ watchKeepAliveMs: 10 });
  const { url, write, get } = await serve();
  const watch = await watcher(`${url}/watch/words?prefix=a`);
  expect(watch.headers).toMatchObject({ 'cache-control': 'no-store, no-transform', 'x-accel-buffering': 'no' });
  await watch.until('ready');
  const { id, ...block } = await watch.block();
  expect(block).toEqual({ comment: 'keep-alive' });
  await get(`/stores/words?${await write('words', [['b', '1']])}`);
  while (watch.id === id) await watch.block();
  await write('words', [['a', '1']]);
  expect(brief([await (await watcher(`${url}/watch/words?prefix=a`, watch.id)).next()])).toEqual(['a=1']);
});

test('a watch needs a token where reads do, may come from a page, and ends at once for HEAD', async () => {
  const [token, readToken, origin] = ['w'.repeat(32), 'r'.repeat(32), 'https://shop.example'];
  const { url, get, request, handle } = await serve(shop(), { token, readToken, cors: origin });
  expectProblem(await get('/watch/words'), 401, 'UNAUTHORIZED', /token/);
  const headers = { authorization: `Bearer ${readToken}`, origin };
  expect((await request('/watch/words', { method: 'HEAD', headers })).status).toBe(200);
  await expect.poll(() => memoryOf(handle).shares.size).toBe(0);
  const watch = await watcher(`${url}/watch/words`, undefined, headers);
  expect(watch.headers['access-control-allow-origin']).toBe(origin);
  expect(brief([await watch.next()])).toEqual(['ready']);
  const preflight = await request('/watch/words', { method: 'OPTIONS', headers: { origin } });
  expect(preflight.headers.get('access-control-allow-headers')).toContain('last-event-id');
});

test('a stop ends every watch without waiting for the drain, also one that is stalled or still opens', async () => {
  // Were any waited for, the test would run out of time.
  withLimits({ drainMsMax: 3_600_000 });
  const { url, get, handle } = await serve();
  const value = 'x'.repeat(1_000_000);
  const { position } = await handle.produce(
    'words',
    [...'abcdefghijklmnopqrst'].map((key) => ({ key, value })),
  );
  const idle = await watcher(`${url}/watch/people`);
  await watcher(`${url}/watch/words?after=${position}`);
  const opening = get('/watch/words?after=words:0:1000&timeout=60s');
  const [whole, partial] = ['people', 'words'].map((name) => iterated(handle.store(name).watch()));
  await Promise.all([idle.until('ready'), whole.until('ready'), partial.next()]);
  await expect.poll(() => memoryOf(handle).shares.size).toBe(5);
  const waiting = whole.next();
  const memory = memoryOf(handle);

  await handle.close();
  expect([await idle.block(), await idle.block()]).toEqual([{ comment: 'stopping' }, undefined]);
  expectProblem(await opening, 503, 'CLOSED', /stopping/);
  expect(await waiting).toBeUndefined();
  await expect(partial.next()).rejects.toMatchObject({ code: 'CLOSED' });
  expect(memory.bytes).toBe(0);
});

test("a host's server closes with watches open, and the handle's go on", async () => {
  const app = await started();
  const server = Fastify({ keepAliveTimeout: 3_600_000 });
  await server.register(routes, { app, prefix: '/state' });
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  const outer = await watcher(`${url}/state/watch/words`, undefined, { connection: 'keep-alive' });
  const inner = iterated(app.store('words').watch());
  await Promise.all([outer.until('ready'), inner.until('ready')]);
  await server.close();
  expect(await outer.next()).toBeUndefined();
  await app.produce('words', recordsOf({ a: '1' }));
  expect(brief([await inner.next()])).toEqual(['a=1']);
});

test("the handle's watch ends by break, return or signal, and gives values of the caller's own", async () => {
  const app = await started();
  const people = app.store('people');
  const stop = new AbortController();
  const [one, two] = [people.watch(), people.watch({ signal: stop.signal })];
  for (const events of [one, two]) await events.next();
  await app.produce('people', recordsOf({ ann: { customer: 'ann', cents: 1 } }));
  (await one.next()).value.value.cents++;
  expect((await two.next()).value).toMatchObject({ value: { cents: 1 }, id: expect.any(String) });

  const waiting = [one.next(), two.next()];
  stop.abort(new Error('enough'));
  await expect(waiting[1]).rejects.toThrow('enough');
  await one.return();
  expect(await waiting[0]).toEqual({ done: true, value: undefined });
  for await (const { type } of people.watch()) if (type === 'ready') break;
  expect(memoryOf(app).shares.size).toBe(0);
});

import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { createClient, WriteInDoubtError } from 'stillwell/client';
import { beforeAll, describe, expect, test } from 'vitest';
import { EventParser } from '../../src/client/server-events.ts';
import { lowerLimits } from '../api/lowered-limits.ts';
import { front, refuse } from './front.ts';
import { eventsUntil, isReady, listOf, sharedZoo } from './zoo.ts';

const token = 'a-secret-that-is-long-enough';
const zoo = sharedZoo(() => ({ token }));
// On a busy machine, the default silence would add attempts to those that the tests expect.
const clientOf = (fronts, options) =>
  createClient({ urls: fronts.map(({ url }) => url), token, readOwnWrites: true, silenceTimeout: '60s', ...options });
const isListing = ({ url }) => url === '/stores' || url === '/topics';
/** A front that lists the stores and topics, and does this to every other request. */
const failing = (fail) =>
  front(zoo.url, (request, response, pass) => (isListing(request) ? pass() : fail(response, pass, request)));

beforeAll(() => zoo.handle.produce('scores', [{ key: 'ann', value: 1n }]));

const faults = {
  'a lost connection': (response) => response.destroy(),
  'an answer that is lost after the work was done': (response, pass) => pass(() => response.destroy()),
  'half an answer': (response) =>
    response.writeHead(200, { 'content-length': 99 }).write('{"rows":', () => response.destroy()),
  silence: () => {},
  'silence after the headers': (response) => response.writeHead(200).write('{'),
  'a 503': (response) => refuse(response, 503, 'NOT_READY'),
  "a proxy's 502": (response) => response.writeHead(502).end('<h1>Bad Gateway</h1>'),
};

describe.each(Object.keys(faults))('after %s', (name) => {
  const quick = name.startsWith('silence') ? { silenceTimeout: 300 } : {};

  /** Two fronts, of which the first to get a read or a write fails it. */
  async function pair() {
    const used = [];
    const fail = (response, pass, { headers }) => (used.push(headers) === 1 ? faults[name](response, pass) : pass());
    return { used, client: clientOf([await failing(fail), await failing(fail)], { ...quick, timeout: '60s' }) };
  }

  test('a read goes to another instance, and a write counts once', async () => {
    const [writing, reading] = [await pair(), await pair()];
    await writing.client.produce('clicks', [{ key: name, value: 1n }]);
    expect(await reading.client.store('clicks').get(name, { after: 'now' })).toBe(1);
    for (const { used } of [writing, reading]) expect(new Set(used.map(({ host }) => host)).size).toBe(2);
  });

  test('with no other instance, a read is an error at its deadline', async () => {
    const store = clientOf([await failing(faults[name])], { ...quick, timeout: 200 }).store('scores');
    const code = expect.stringMatching(/^(UNAVAILABLE|NOT_READY)$/);
    await Promise.all([store.get('x'), store.lookup('x')].map((read) => expect(read).rejects.toMatchObject({ code })));
  });
});

test('an instance that has failed is not asked first again', async () => {
  const [gone, bad] = [await front(zoo.url), await failing(faults['a lost connection'])];
  gone.close();
  const store = clientOf([gone, bad, zoo]).store('scores');
  for (let n = 0; n < 3; n++) expect(await store.get('ann', { after: 'now' })).toBe(1n);
  expect(bad.seen.filter((request) => !isListing(request))).toHaveLength(1);
});

test('a lone instance is asked again, ever less often', async () => {
  const lone = await failing(faults['a 503']);
  const store = clientOf([lone], { timeout: 700 }).store('scores');
  await expect(store.get('ann')).rejects.toMatchObject({ status: 503, code: 'NOT_READY' });
  // The shortest pauses are 25, 50, 100, 200 and 400 ms, and a timer may fire a little early.
  expect(lone.seen.length).toBeLessThanOrEqual(8);

  let refusals = 2;
  lone.handle = (_request, response, pass) => (refusals-- > 0 ? faults['a 503'](response) : pass());
  expect(await store.get('ann', { after: 'now', timeout: '30s' })).toBe(1n);
});

test('a wait that is longer than one attempt goes on', async () => {
  const proxy = await front(zoo.url);
  const read = clientOf([proxy], { silenceTimeout: 100, timeout: '60s' }).store('int32').get(1, { after: 'int32:0:0' });
  const waits = () => proxy.seen.flatMap(({ url }) => /timeout=(\d+)/.exec(url)?.[1] ?? []).map(Number);
  await expect.poll(() => Math.max(...waits())).toBeGreaterThanOrEqual(200);
  await zoo.handle.produce('int32', [{ key: 1, value: 2, partition: 0 }]);
  await expect(read.then(() => 'answered')).resolves.toBe('answered');
});

test.each([
  ['a 404', (response) => response.writeHead(404).end('Not Found')],
  ['a page', (response) => response.end('<h1>Sign in</h1>')],
  ['too few rows', (response) => response.end('{"rows":[]}')],
])('%s from something else than an instance is no miss', async (_name, answer) => {
  const store = clientOf([await failing(answer)]).store('scores');
  for (const read of [() => store.get('ann'), () => store.lookup('ann'), () => store.watch().next()]) {
    await expect(read()).rejects.toMatchObject({
      code: 'INTERNAL',
      message: expect.stringMatching(/not as Stillwell/),
    });
  }
});

test('a key that cannot be known does not fail the others of its turn', async () => {
  const proxy = await failing(async (response, _pass, request) => {
    const body = await text(request);
    if (body.includes('lost')) return refuse(response, 503, 'UNAVAILABLE');
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    response.end(await (await fetch(zoo.url + request.url, { method: 'POST', headers, body })).text());
  });
  const quitter = new AbortController();
  const store = clientOf([proxy]).store('scores');
  const [lost, ...others] = ['lost', 'ann', 'nobody'].map((key) =>
    store.get(key, { after: 'now', signal: quitter.signal }),
  );
  expect(await Promise.all(others)).toEqual([1n, undefined]);
  quitter.abort();
  await expect(lost).rejects.toMatchObject({ name: 'AbortError' });
});

test('a scan goes on from its cursor on another instance', async () => {
  const records = Array.from({ length: 1200 }, (_, key) => ({ key, value: key, timestamp: 1 }));
  const bad = await failing((response, pass, { url }) => (url.includes('cursor=') ? response.destroy() : pass()));
  const client = clientOf([bad, zoo]);
  await client.produce('float64', records);
  expect(await listOf(client.store('float64').scan())).toEqual(records);
});

describe('a write that fails', () => {
  const records = [{ key: 'doubt', value: 1n }];

  test('is in doubt if any attempt may have been stored, and can be sent again by its key', async () => {
    const quitting = await failing((response, pass) =>
      pass(() => {
        quitting.handle = (_request, next) => refuse(next, 401, 'UNAUTHORIZED');
        response.destroy();
      }),
    );
    const error = await clientOf([quitting])
      .produce('clicks', records)
      .catch((it) => it);
    expect(error).toBeInstanceOf(WriteInDoubtError);
    expect(error).toMatchObject({ code: 'COMMIT_IN_DOUBT', cause: { code: 'UNAUTHORIZED' } });

    const client = clientOf([zoo]);
    await client.produce('clicks', records, { idempotencyKey: error.idempotencyKey });
    expect(await client.store('clicks').get('doubt')).toBe(1);
    await client.produce('clicks', records);
    expect(await client.store('clicks').get('doubt')).toBe(2);
  });

  test('is not in doubt if every attempt was refused', async () => {
    const write = clientOf([await failing(faults['a 503'])]).produce('clicks', records, { timeout: 100 });
    await expect(write).rejects.toMatchObject({ code: 'NOT_READY' });
  });
});

describe('a watch', () => {
  test.each([
    ['a lost connection', (response) => response.destroy()],
    ['an end in the middle of an event', (response) => response.end('event: row\ndata: {"key":"half"}\nid: x\n')],
    [
      'an error of status 503',
      (response) => response.end('event: error\ndata: {"status":503,"code":"OVERLOADED"}\n\n'),
    ],
  ])('resumes on another instance after %s', async (key, end) => {
    let cut = () => {};
    const first = await failing((response, pass) =>
      pass((answer) => {
        answer.pipe(response.writeHead(200, answer.headers));
        cut = () => answer.unpipe(response) && end(response);
      }),
    );
    const second = await front(zoo.url);
    const write = (value) => zoo.handle.produce('scores', [{ key, value }]);
    const watch = clientOf([first, second])
      .store('scores')
      .watch({ key, after: (await write(1n)).position });
    const [row, ready] = await eventsUntil(watch, isReady);
    expect(row).toMatchObject({ type: 'row', key, value: 1n });
    cut();
    await write(2n);
    expect((await watch.next()).value).toMatchObject({ type: 'row', key, value: 2n });
    await write(null);
    expect((await watch.next()).value).toMatchObject({ type: 'delete', key });
    expect(second.seen.map(({ headers }) => headers['last-event-id'])).toEqual([ready.id]);

    const waiting = watch.next();
    await Promise.all([once(second.seen[0].socket, 'close'), watch.return()]);
    expect(await waiting).toEqual({ done: true, value: undefined });
  });

  test('keeps the id of a block without data, and throws an error that would come again', async () => {
    const streams = [': keep-alive\nid: newer\n\n', 'event: error\ndata: {"status":500,"code":"INTERNAL"}\n\n'];
    const proxy = await failing((response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(streams.shift()),
    );
    const watch = clientOf([proxy]).store('scores').watch({ lastEventId: 'older' });
    await expect(watch.next()).rejects.toMatchObject({ status: 500, code: 'INTERNAL' });
    expect(proxy.seen.slice(1).map(({ headers }) => headers['last-event-id'])).toEqual(['older', 'newer']);
  });

  test('leaves a stream whose keep-alive is overdue', async () => {
    lowerLimits({ watchKeepAliveMs: 50 });
    const proxy = await failing((response, _pass, { headers }) => {
      const isResumed = headers['last-event-id'] === 'newer';
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(isResumed ? 'event: ready\ndata: {}\nid: newest\n\n' : 'id: newer\n\n');
    });
    const watch = clientOf([proxy], { silenceTimeout: 200, timeout: '60s' }).store('scores').watch();
    expect((await watch.next()).value).toEqual({ type: 'ready', id: 'newest' });
    await watch.return();
  });

  test('gives up on streams that end as they begin', async () => {
    const proxy = await failing((response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end());
    const watch = clientOf([proxy]).store('scores').watch({ timeout: 200 });
    await expect(watch.next()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  test('is read the same wherever its stream is cut into pieces', () => {
    const stream = ': watching\n\nevent: row\ndata: {"key":"id: 1\u2028"}\nid: 7\n\nevent: ready\n';
    const property = fc.property(fc.array(fc.nat(stream.length)), (cuts) => {
      const parser = new EventParser();
      const starts = [0, ...cuts.toSorted((one, other) => one - other)];
      const blocks = starts.flatMap((start, at) => parser.push(stream.slice(start, starts[at + 1])));
      expect(blocks).toEqual([{}, { event: 'row', data: '{"key":"id: 1\u2028"}', id: '7' }]);
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each(['client', 'call'])("the %s's signal ends each kind of call, and its request", async (whose) => {
  const silent = await failing(faults.silence);
  const quitter = new AbortController();
  const [options, settings] = ['client', 'call'].map((it) => (it === whose ? { signal: quitter.signal } : {}));
  const client = clientOf([silent], options);
  const store = client.store('scores');
  const calls = () => [
    store.get('a', settings),
    store.lookup('a', settings),
    store.count(settings),
    store.scan(settings).next(),
    store.watch(settings).next(),
    client.produce('scores', [{ key: 'a', value: 1n }], settings),
  ];
  const ended = Promise.allSettled(calls());
  const held = () => silent.seen.filter((request) => !isListing(request) && !request.socket.destroyed);
  await expect.poll(held).toHaveLength(6);
  quitter.abort('enough');
  for (const results of [await ended, await Promise.allSettled(calls())]) {
    expect(results.map(({ reason }) => reason)).toEqual(Array(6).fill('enough'));
  }
  await expect.poll(held).toEqual([]);
});

describe('the token', () => {
  test('is needed, and a refusal of it is final', async () => {
    const proxy = await front(zoo.url);
    const read = clientOf([proxy], { token: undefined }).store('scores').get('ann');
    await expect(read).rejects.toMatchObject({ status: 401, code: 'UNAUTHORIZED' });
    expect(proxy.seen).toHaveLength(1);
  });

  test('follows no redirect', async () => {
    const elsewhere = await front(zoo.url);
    const proxy = await failing((response, _pass, { url }) =>
      response.writeHead(307, { location: elsewhere.url + url }).end(),
    );
    await expect(clientOf([proxy]).store('scores').get('ann')).rejects.toThrow(/a redirect/);
    expect(elsewhere.seen).toEqual([]);
  });

  /** A front whose map gives every partition to `owner`. */
  const naming = (owner) =>
    failing((response, pass, { url }) =>
      url.startsWith('/cluster/') ? response.end(JSON.stringify({ partitions: [{ active: owner.url }] })) : pass(),
    );

  test('goes to an owner only when asked, and an owner that is wrong only costs a request', async () => {
    const owner = await front(zoo.url, (_request, response) => refuse(response, 404, 'STORE_NOT_FOUND'));
    const proxy = await naming(owner);
    const get = (client) => client.store('scores').get('ann', { after: 'now' });
    const plain = clientOf([proxy]);
    for (let n = 0; n < 3; n++) await get(plain);
    expect([...proxy.seen.filter(({ url }) => url.startsWith('/cluster')), ...owner.seen]).toEqual([]);

    const routing = clientOf([proxy], { routeToOwners: true });
    while (owner.seen.length === 0) expect(await get(routing)).toBe(1n);
    expect(await get(routing)).toBe(1n);
    expect(owner.seen.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${token}`]);
  });

  test('does not go from HTTPS to an owner without it', async () => {
    const owner = await front(zoo.url);
    const proxy = await naming(owner);
    const urls = proxy.url.replace('http:', 'https:');
    const withoutTls = (url, init) => fetch(url.replace('https:', 'http:'), init);
    const store = createClient({ urls, token, routeToOwners: true, fetch: withoutTls }).store('scores');
    while (!proxy.seen.some(({ url }) => url.startsWith('/cluster/'))) await store.get('ann');
    for (let n = 0; n < 5; n++) await store.get('ann');
    expect(owner.seen).toEqual([]);
  });
});

test.each([
  [{ urls: [] }, /needs urls/],
  [{ urls: 'localhost:7070' }, /must start with http/],
  [{ urls: 'http://me:secret@localhost' }, /have no user/],
  [{ urls: 'http://localhost', token: 'secret\n' }, /token must be/],
  [{ urls: 'http://localhost', readOwnWrite: true }, /readOwnWrite is no option/],
  [{ urls: 'http://localhost', timeout: 'soon' }, /no duration/],
])('wrong options are refused at once, and no secret is repeated: %#', (options, message) => {
  expect(() => createClient(options)).toThrow(message);
  expect(() => createClient(options)).not.toThrow(/secret/);
});

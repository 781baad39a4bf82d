import { createClient, ProblemError } from 'stillwell/client';
import { describe, expect, test } from 'vitest';
import { OwnWrites } from '../../src/client/own-writes.ts';
import { formatPosition, readToken } from '../../src/model/position.ts';
import { awkwardKeys, eventsUntil, isReady, listOf, notingFetch, sharedZoo } from './zoo.ts';

const zoo = sharedZoo();
// On a busy machine, the default silence would add requests to those that are counted here.
const clientWith = (options) => createClient({ urls: zoo.url, readOwnWrites: true, silenceTimeout: '60s', ...options });
const range = (length) => Array.from({ length }, (_, at) => at);
const outcomes = async (promises) => (await Promise.allSettled(promises)).map((it) => it.reason?.code ?? it.value);

describe('keys and values have their real types', () => {
  test.each([
    ['string', awkwardKeys],
    ['int32', [-2147483648, 0, 7]],
    ['int64', [-(2n ** 63n), 0n, 9007199254740993n]],
    ['float64', [Number.NEGATIVE_INFINITY, 0, 1e21, Number.NaN]],
    ['bytes', [Uint8Array.of(0, 255), Uint8Array.of(251, 255)]],
    ['json', [false, 'NaN', [1, 'a'], { b: 1, a: [null] }]],
    ['opaque', [Uint8Array.of(104, 105)]],
    ['shown', ['a "b"']],
    ['windowed', [{ key: 9007199254740993n, window: { start: 1, end: 5 } }]],
  ])('%s', async (name, keys) => {
    const client = clientWith();
    const store = client.store(name);
    const records = keys.map((key) => ({ key, value: key, timestamp: 5 }));
    expect(await client.produce(name, records)).toMatchObject({ count: keys.length });

    expect(await store.getMany(keys)).toEqual(keys);
    const watch = store.watch();
    for (const rows of [await listOf(store.scan()), (await eventsUntil(watch, isReady)).slice(0, -1)]) {
      const plain = rows.map(({ key, value, timestamp }) => ({ key, value, timestamp }));
      expect(new Set(plain)).toEqual(new Set(records));
    }
    await watch.return();
    for (const record of records) {
      expect(await store.lookup(record.key)).toMatchObject({ ...record, servedBy: zoo.url, stale: false });
      expect(await listOf(store.scan({ from: record.key, to: record.key }))).toEqual([record]);
    }
  });

  test.each([
    ['int64', { key: 9007199254740992, value: 1n }, 'INVALID_KEY', /records\[0\]: the key must be a bigint/],
    ['string', { key: 'a', value: Uint8Array.of(1) }, 'INVALID_DATA', /the value must be string/],
    ['string', { key: '\ud800', value: '' }, 'INVALID_KEY', /surrogate/],
    ['json', { key: 'a', value: { n: Number.NaN } }, 'INVALID_DATA', /the value's n is NaN/],
    ['opaque', { key: 'abcd', value: 'abcd' }, 'INVALID_KEY', /must be a Uint8Array/],
    ['int32', { key: 1, value: 1, timestamp: Number.NaN }, 'INVALID_DATA', /timestamp/],
    ['int32', { key: 1, value: 1, timestmap: 1 }, 'BAD_REQUEST', /timestmap/],
    ['int32', { key: 1 }, 'BAD_REQUEST', /value/],
    ['closed', { key: 'a', value: 1n }, 'TOPIC_NOT_WRITABLE', /writable: true/],
    ['missing', { key: 'a', value: 1n }, 'TOPIC_NOT_FOUND', /missing/],
    ['..', { key: 'a', value: 1n }, 'TOPIC_NOT_FOUND', /those that do are .*int32/],
  ])('a write to %s that would change on its way is refused: %#', async (topic, record, code, message) => {
    const failure = { code, message: expect.stringMatching(message) };
    await expect(clientWith().produce(topic, [record])).rejects.toMatchObject(failure);
  });
});

test('each read gives what the handle gives', async () => {
  const client = clientWith();
  const at = (key, value, timestamp) => ({ key, value, timestamp });
  await client.produce(
    'scores',
    range(2100).map((n) => at(`p${n}`, BigInt(n % 700), n)),
  );
  await client.produce(
    'clicks',
    ['a', '', '..'].flatMap((key) => range(3).map((n) => at(key, 2n, n * 700))),
  );
  await client.produce(
    'clicks',
    range(1001).map((n) => at('long', 1n, n * 1000)),
  );
  await client.produce('rates', [at('eur', 1n, 10), at('eur', null, 20), at('eur', 3n, 30)]);
  await client.produce('pairs', [at(['a', 1], 1n, 1), at(['b', 1], 2n, 1)]);
  await client.produce('flags', [at('on', 1n, 1)]);

  for (const [length, store, read] of [
    [2100, 'scores', (it) => it.scan()],
    [1500, 'scores', (it) => it.scan({ reverse: true, limit: 1500 })],
    [111, 'scores', (it) => it.scan({ prefix: 'p3' })],
    [1200, 'scores', (it) => it.scan({ index: 'score', from: 300n })],
    [3, 'scores', (it) => it.scan({ index: 'score', eq: 5n })],
    [1, 'pairs', (it) => it.scan({ prefix: ['b'] })],
    [4, 'clicks', (it) => it.scan()],
    [1, 'flags', (it) => it.scan()],
    [3, 'sums', (it) => it.scan({ since: 1000, to: 'a' })],
    [1001, 'sums', (it) => it.windows('long')],
    [2, 'sums', (it) => it.windows('')],
    [1, 'sums', (it) => it.windows('..', { until: 1000 })],
    [0, 'sums', (it) => it.windows('nobody')],
    [3, 'rates', (it) => it.versions('eur', { reverse: true })],
  ]) {
    const items = await listOf(read(client.store(store)));
    expect(items, String(read)).toHaveLength(length);
    expect(items, String(read)).toEqual(await listOf(read(zoo.handle.store(store))));
  }
  expect(await client.store('clicks').getMany(['a', '', '..', 'nobody'])).toEqual([3, 3, 3, undefined]);
  expect(await client.store('clicks').lookup('nobody')).toBeUndefined();
  const asOf = (time) => client.store('rates').get('eur', { asOf: time });
  expect(await Promise.all([15, 25, 35].map(asOf))).toEqual([1n, undefined, 3n]);
  expect(await client.store('scores').count()).toBe(2100);
});

test.each([
  ['nowhere', (it) => it.get('a'), 'STORE_NOT_FOUND', /the stores are .*scores/],
  ['sums', (it) => it.get('a'), 'BAD_REQUEST', /windows/],
  ['sums', (it) => it.lookup('a'), 'BAD_REQUEST', /windows/],
  ['scores', (it) => it.windows('a').next(), 'BAD_REQUEST', /no windows/],
  ['scores', (it) => it.lookup('..'), 'BAD_REQUEST', /with get/],
  ['scores', (it) => it.get('a', { consistancy: 'active' }), 'BAD_REQUEST', /consistancy/],
  ['scores', (it) => it.get('a', { timeout: '2m' }), 'BAD_REQUEST', /at most 60s/],
  ['scores', (it) => it.scan({ index: 'age' }).next(), 'BAD_REQUEST', /"age"; its indexes are score/],
  ['scores', (it) => it.scan({ index: 'score', eq: '5' }).next(), 'INVALID_KEY', /eq: the key must be a bigint/],
  ['scores', (it) => it.scan({ limit: 0 }).next(), 'BAD_REQUEST', /limit/],
  ['scores', (it) => it.watch({ lastEventId: 'made-up' }).next(), 'BAD_REQUEST', /id/i],
])('a read that does not suit store %s is an error: %#', async (store, read, code, message) => {
  await expect(read(clientWith().store(store))).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});

describe('the gets of one turn', () => {
  test('are one request, however many awaits lie between them', async () => {
    const fetch = notingFetch();
    const client = clientWith({ fetch });
    await client.produce('int32', [{ key: 103, value: 1 }]);
    const gets = range(50).map(async (n) => {
      for (const _ of range(n)) await null;
      return client.store('int32').get(100 + n);
    });
    expect(await Promise.all(gets)).toEqual(range(50).map((n) => (n === 3 ? 1 : undefined)));
    expect(fetch.lookups()).toHaveLength(1);

    expect(await client.store('int32').getMany(range(10_001).map(() => 103))).toEqual(range(10_001).map(() => 1));
    expect(fetch.lookups()).toHaveLength(3);
  });

  test('do not fail for a bad key among them', async () => {
    const client = clientWith();
    await client.produce('pairs', [{ key: ['z', 1], value: 5n }]);
    const keys = [['z', 1], ['z', 'one'], null, ['z', 2], ['z'.repeat(5000), 1], [1n], ['z', 1]];
    expect(await outcomes(keys.map((key) => client.store('pairs').get(key)))).toEqual([
      5n,
      'INVALID_DATA',
      'INVALID_KEY',
      undefined,
      'KEY_TOO_LONG',
      'INVALID_KEY',
      5n,
    ]);
  });

  test("share a wrong setting's problem document, without a request for each", async () => {
    const fetch = notingFetch();
    const store = clientWith({ fetch }).store('int32');
    const errors = await Promise.all(range(64).map((n) => store.get(n, { after: 'x' }).catch((error) => error)));
    expect(new Set(errors).size).toBe(1);
    expect(errors[0]).toBeInstanceOf(ProblemError);
    const problem = { title: 'Bad Request', code: 'BAD_REQUEST', detail: errors[0].message };
    expect(errors[0]).toMatchObject({ status: 400, code: 'BAD_REQUEST', problem });
    expect(fetch.lookups()).toHaveLength(2);
  });

  test("keep their own terms, and do not end with another's signal", async () => {
    const store = clientWith().store('int32');
    const quitter = new AbortController();
    const gets = [
      store.get(-1, { signal: quitter.signal }),
      store.get(-1),
      store.get(-1, { after: 'int32:0:999999', timeout: 50 }),
    ];
    quitter.abort({ code: 'mine' });
    expect(await outcomes(gets)).toEqual(['mine', undefined, 'UNAVAILABLE']);
  });
});

describe('reading its own writes', () => {
  test('is one position, however many writes there were, and only if asked for', async () => {
    const fetch = notingFetch();
    const client = clientWith({ fetch });
    const writes = range(60).map((n) => client.produce('clicks', [{ key: `own${n % 20}`, value: 1n }]));
    await Promise.all(writes);
    expect(await client.store('clicks').getMany(range(20).map((n) => `own${n}`))).toEqual(range(20).map(() => 3));
    const [after, ...more] = fetch.sent.at(-1).url.searchParams.getAll('after');
    expect([readToken(after).offsets.length, more]).toEqual([4, []]);

    const other = clientWith({ fetch, readOwnWrites: false });
    await other.produce('clicks', [{ key: 'own0', value: 1n }]);
    await other.store('clicks').get('own0');
    expect(fetch.sent.at(-1).url.searchParams.has('after')).toBe(false);
  });

  test('keeps the highest offsets, and asks for all input once they would not fit in a URL', () => {
    const own = new OwnWrites();
    const place = (partition, offset) => ({ topic: 'orders', partition, offset });
    for (const offset of [5, 9, 7]) own.add(formatPosition('log', [place(0, offset)]));
    expect(own.after).toBe(formatPosition('log', [place(0, 9)]));
    own.add(
      formatPosition(
        'log',
        range(1000).map((partition) => place(partition, 1)),
      ),
    );
    expect(own.after).toBe('now');
    own.add(formatPosition('another', [place(0, 1)]));
    expect(own.after).toBe(formatPosition('another', [place(0, 1)]));
  });
});

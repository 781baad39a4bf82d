import { describe, expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { expectProblem, serve } from './shop.ts';

describe('a lookup', () => {
  test('gives the row and who read it', async () => {
    const { get, post, url } = await serve();
    const written = await post('/topics/words/records', { records: [{ key: 'a', value: 'one', timestamp: 1234 }] });
    const { body } = await get(
      `/stores/words/a?after=${written.body.position}&consistency=active&maxLag=0&timeout=30s`,
    );
    expect(body).toEqual({
      key: 'a',
      value: 'one',
      timestamp: 1234,
      partition: expect.any(Number),
      servedBy: url,
      role: 'active',
      stale: false,
      position: expect.any(String),
    });
    expect((await get('/stores/words/a')).body.value).toBe('one');
    expect((await get(`/stores/words/a?after=${body.position}`)).body.value).toBe('one');
  });

  test('waits for every `after`, through a repartition', async () => {
    const { get, write } = await serve();
    const order = { customer: 'ann', cents: 1 };
    const afters = await Promise.all(['a', 'b', 'c', 'd'].map((id) => write('orders', [[id, order]])));
    expect((await get(`/stores/orders-by-customer/ann?${afters.join('&')}`)).body.value).toBe(4);
    await write('orders', [['e', order]]);
    expect((await get('/stores/orders-by-customer/ann?after=now')).body.value).toBe(5);
  });

  test('of a deleted or unknown key is 404', async () => {
    const { get, write } = await serve();
    await write('words', [['a', 'one']]);
    const miss = await get(`/stores/words/a?${await write('words', [['a', null]])}`);
    expectProblem(miss, 404, 'KEY_NOT_FOUND', /words has no key "a"/);
    expect(miss.body).toMatchObject({ role: 'active', stale: false });
    expectProblem(await get('/stores/words/b?after=now'), 404, 'KEY_NOT_FOUND', /"b"/);
  });

  test('finds any key that is percent-encoded', async () => {
    const { get, write } = await serve();
    const keys = ['a/b', 'a b', '%2F', '?', '#', '+', 'é', '서울', 'k'.repeat(300)];
    keys.push('lookup', '__proto__', '/', 'a/', 'a;b', '%', '%25', '*', '\0', '\n', '\uFEFFa', '😀', '"', '...');
    const after = await write(
      'words',
      keys.map((key, at) => [key, `#${at}`]),
    );
    for (const [at, key] of keys.entries()) {
      const text = encodeURIComponent(key);
      expect((await get(`/stores/words/${text}?${after}`)).body).toMatchObject({ key, value: `#${at}` });
      expect((await get(`/stores/words?from=${text}&to=${text}`)).body.rows).toMatchObject([{ key }]);
    }
  });

  test('takes the longest key; a longer one is refused alone', async () => {
    const { get, post, write, keys } = await serve();
    const longest = 'é'.repeat(limits.keyBytesMax / 2);
    const tooLong = 'k'.repeat(5000);
    await write('words', [[longest, 'long']]);
    const refusal = await post('/topics/words/records', { records: [{ key: tooLong, value: 'x' }] });
    expectProblem(refusal, 400, 'KEY_TOO_LONG', /4,?000/);
    const after = await write('words', [['short', 'fine']]);

    const text = encodeURIComponent(longest);
    expect((await get(`/stores/words/short?${after}`)).body.value).toBe('fine');
    expect((await get(`/stores/words/${text}?after=now`)).body.value).toBe('long');
    expect(await keys(`/stores/words?from=${text}&to=${text}&prefix=${text}`)).toEqual([longest]);
    expectProblem(await get(`/stores/words/${tooLong}`), 400, 'KEY_TOO_LONG', /4,?000/);
    expectProblem(await post('/stores/words/lookup', { keys: [tooLong] }), 400, 'KEY_TOO_LONG', /4,?000/);
  });
});

describe('a bulk lookup', () => {
  test('answers in request order, also for keys that no URL carries', async () => {
    const { get, post, write } = await serve();
    const after = await write(
      'words',
      ['', '.', '..'].map((key) => [key, `is ${key}`]),
    );
    const hit = (key) => ({ key, found: true, value: `is ${key}`, timestamp: expect.any(Number) });
    const { body } = await post(`/stores/words/lookup?${after}`, { keys: ['..', 'none', '', '.', '..'] });
    expect(body).toEqual({
      rows: [hit('..'), { key: 'none', found: false }, hit(''), hit('.'), hit('..')],
      stale: false,
    });
    expect((await post('/stores/words/lookup', { keys: [] })).body).toEqual({ rows: [], stale: false });
    // fetch asks for /stores/words/, and must not get the empty key's value.
    expectProblem(await get('/stores/words/.'), 400, 'BAD_REQUEST', /\/stores\/words\/lookup/);
  });

  test('refuses a wrong body by the name of the field', async () => {
    const { post } = await serve();
    const tooMany = Array(limits.lookupKeysMax + 1).fill(1);
    for (const [body, code, detail] of [
      [{}, 'BAD_REQUEST', /^keys is missing/],
      [[1], 'BAD_REQUEST', /not an object/],
      ['null', 'BAD_REQUEST', /not an object/],
      [{ keys: 1 }, 'BAD_REQUEST', /^keys is no array/],
      [{ keys: [], after: 'now' }, 'BAD_REQUEST', /^"after" is no field/],
      [{ keys: [1, null] }, 'BAD_REQUEST', /^keys\[1\] is null/],
      [{ keys: tooMany }, 'BAD_REQUEST', /at most 10000/],
      [{ keys: [1, '2'] }, 'INVALID_DATA', /^keys\[1\] must be an integer/],
      ['{"keys": [', 'INVALID_DATA', /^body is not valid JSON/],
      ['', 'INVALID_DATA', /^body is not valid JSON/],
      [Uint8Array.of(0xff), 'INVALID_DATA', /^body is not valid UTF-8/],
    ]) {
      expectProblem(await post('/stores/numbers/lookup', body), 400, code, detail);
    }
    expect((await post('/stores/numbers/lookup?after=now', { keys: tooMany.slice(1) })).body.rows).toHaveLength(10_000);
  });
});

describe('a scan', () => {
  test('orders signed numbers by value across partitions', async () => {
    const { write, keys } = await serve();
    const after = await write(
      'numbers',
      [1, -2, 0, 2, -1].map((key) => [key, 'x']),
    );
    expect(await keys(`/stores/numbers?from=-1&to=1&${after}`)).toEqual([-1, 0, 1]);
    expect(await keys('/stores/numbers?from=-1&to=1&reverse=true')).toEqual([1, 0, -1]);
    expect(await keys('/stores/numbers?reverse&from=0')).toEqual([2, 1, 0]);
    expect(await keys('/stores/numbers?reverse=false&to=0')).toEqual([-2, -1, 0]);
  });

  test('pages with a cursor, and keeps to a prefix', async () => {
    const { get, write, keys } = await serve();
    const all = Array.from({ length: 250 }, (_, at) => `k ${String(at).padStart(3, '0')}`);
    const after = await write(
      'words',
      all.map((key) => [key, key]),
    );
    const pages = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await get(`/stores/words?${after}${cursor && `&cursor=${cursor}`}`);
      expect(body.stale).toBe(false);
      pages.push(body.rows);
      cursor = body.next;
    }
    expect(pages.map((rows) => rows.length)).toEqual([100, 100, 50]);
    expect(pages.flat()).toEqual(all.map((key) => ({ key, value: key, timestamp: expect.any(Number) })));
    expect(await keys('/stores/words?prefix=k+12&limit=3')).toEqual(['k 120', 'k 121', 'k 122']);
    expect(await keys('/stores/words?prefix=&limit=10000')).toEqual(all);
  });
});

test('a wrong parameter is a 400 that names it', async () => {
  const { get, post } = await serve();
  for (const [path, code, detail] of [
    ['/stores/words?index=total', 'BAD_REQUEST', /^there is no index "total"; store words has none/],
    ['/stores/words?eq=1', 'BAD_REQUEST', /^eq needs an index/],
    ['/stores/words?__proto__=1', 'BAD_REQUEST', /^"__proto__" is no parameter/],
    ['/stores/words/a?limit=1', 'BAD_REQUEST', /^limit does not apply/],
    ['/stores?x', 'BAD_REQUEST', /^"x" is no parameter.*none/],
    ['/stores/words?limit=0', 'BAD_REQUEST', /^limit is "0"/],
    ['/stores/words?limit=10001', 'BAD_REQUEST', /^limit.*1 to 10000/],
    ['/stores/words?limit=1.5', 'BAD_REQUEST', /^limit/],
    ['/stores/words?from=a&from=b', 'BAD_REQUEST', /^from is given 2 times/],
    ['/stores/words?to=%FF', 'BAD_REQUEST', /^to is not percent-encoded/],
    ['/stores/words?reverse=no', 'BAD_REQUEST', /^reverse/],
    ['/stores/words?cursor=!', 'BAD_REQUEST', /cursor/],
    ['/stores/words/a?after=soon', 'BAD_REQUEST', /after/],
    ['/stores/words/a?consistency=strong', 'BAD_REQUEST', /^consistency.*any or active/],
    ['/stores/words/a?maxLag=-1', 'BAD_REQUEST', /^maxLag/],
    ['/stores/words/a?timeout=long', 'BAD_REQUEST', /^timeout/],
    ['/stores/words/a?timeout=2m', 'BAD_REQUEST', /^timeout.*at most 60000/],
    ['/stores/numbers/1.5', 'INVALID_DATA', /^key must be an integer/],
    ['/stores/numbers?from=x', 'INVALID_DATA', /^from must be an integer/],
    ['/stores/numbers?prefix=1', 'INVALID_DATA', /^prefix.*use from and to/],
    ['/cluster/stores/numbers?key=x', 'INVALID_DATA', /^key must be an integer/],
  ]) {
    expectProblem(await get(path), 400, code, detail);
  }
  expectProblem(await post('/stores/words/lookup?from=a', { keys: [] }), 400, 'BAD_REQUEST', /^"from"/);
});

test('a read that cannot be met in time is 503', async () => {
  const { get, post } = await serve();
  const unmet = 'after=words:0:1000&after=words:1:1000&after=words:2:1000&after=words:3:1000&timeout=30ms';
  expectProblem(await get(`/stores/words/a?${unmet}`), 503, 'UNAVAILABLE', /./);
  expectProblem(await get(`/stores/words?${unmet}`), 503, 'UNAVAILABLE', /./);
  expectProblem(await post(`/stores/words/lookup?${unmet}`, { keys: ['a'] }), 503, 'UNAVAILABLE', /./);
});

test('a hidden store is as absent as an unknown one', async () => {
  const { get, post } = await serve();
  const listing = /; the stores are longs, numbers, orders-by-customer, people, theirs, words$/;
  for (const name of ['secret', 'nothing', '__proto__', 'n'.repeat(300)]) {
    for (const path of [`/stores/${name}`, `/stores/${name}/a`, `/cluster/stores/${name}`]) {
      expectProblem(await get(path), 404, 'STORE_NOT_FOUND', listing);
    }
    expectProblem(await post(`/stores/${name}/lookup`, { keys: [] }), 404, 'STORE_NOT_FOUND', listing);
  }
  expect((await get('/stores')).text).not.toContain('secret');
  expect((await get('/openapi.json')).text).not.toContain('secret');
});

test('an instance describes its stores, its cluster and its health', async () => {
  const { get, write, url } = await serve();
  expect((await get('/stores')).body.stores).toContainEqual({
    name: 'numbers',
    kind: 'key-value',
    partitions: 3,
    partitioner: 'murmur2',
    key: { codec: 'int32', schema: { type: 'integer', format: 'int32' } },
    value: { codec: 'string', schema: { type: 'string' } },
    indexes: [],
  });
  expect((await get('/cluster')).body).toEqual({ instances: [{ id: expect.any(String), url }] });

  const { partition } = (await get(`/stores/numbers/0?${await write('numbers', [[0, 'x']])}`)).body;
  await expect
    .poll(async () => (await get('/cluster/stores/numbers')).body.partitions)
    .toEqual([0, 1, 2].map((each) => ({ partition: each, active: url, standbys: [], state: 'running', lag: 0 })));
  expect((await get('/cluster/stores/numbers?key=0')).body.partitions).toMatchObject([{ partition }]);
  expect(await get('/healthz')).toMatchObject({ status: 200, body: { status: 'alive' } });
  expect(await get('/readyz')).toMatchObject({ status: 200, body: { status: 'ready' } });
});

test('the size of a bulk lookup is bounded as a whole, however its keys are spread', async () => {
  const { post, write } = await serve();
  const names = Array.from({ length: 20 }, (_, n) => `k${n}`);
  const large = (key) => key.padEnd(limits.scanBytesMax / 16);
  const after = await write(
    'words',
    names.map((key) => [key, large(key)]),
  );
  const lookUp = (keys) => post(`/stores/words/lookup?${after}`, { keys });
  expectProblem(await lookUp(names), 400, 'BAD_REQUEST', /16777216 bytes; ask for fewer/);

  // One partition holds far more than its share of these, with misses in between.
  const keys = names.flatMap((_, n) => (n < 16 ? ['k0', `absent-${n}`] : [`absent-${n}`]));
  const { rows } = (await lookUp(keys)).body;
  expect(rows.map(({ key, found, value }) => [key, found, value?.length])).toEqual(
    keys.map((key) => (key === 'k0' ? [key, true, large(key).length] : [key, false, undefined])),
  );
});

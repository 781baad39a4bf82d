import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { expectProblem, serve } from './shop.ts';

const ann = { customer: '00501', cents: 5 };

test('a record may carry its timestamp, partition and headers', async () => {
  const { get, post } = await serve();
  const records = [0, 1, 2].map((partition) => ({
    key: partition,
    value: 'x',
    timestamp: 7,
    partition,
    headers: { a: 'b', c: null },
  }));
  const { body } = await post('/topics/numbers/records', { records }, 'Application/JSON; charset=utf-8');
  expect(body.count).toBe(3);
  const page = await get(`/stores/numbers?after=${body.position}`);
  expect(page.body.rows).toEqual([0, 1, 2].map((key) => ({ key, value: 'x', timestamp: 7 })));
});

test('a body saved with a byte order mark is read', async () => {
  const { post } = await serve();
  expect((await post('/topics/words/records', '\uFEFF{"records":[{"key":"a","value":"b"}]}\r\n')).body.count).toBe(1);
});

test.each([
  ['text/csv', 'customer,cents,note\r\n00501,5,\r\n'],
  ['application/x-ndjson', `${JSON.stringify(ann)}\n`],
  ['application/json', JSON.stringify([ann])],
])('rows arrive as %s', async (type, rows) => {
  const { get, post } = await serve();
  const { body } = await post('/topics/people/rows?key=customer', rows, type);
  expect(body).toEqual({ count: 1, position: expect.any(String) });
  expect((await get(`/stores/people/00501?after=${body.position}`)).body.value).toEqual(ann);

  const keyless = await post('/topics/orders/rows', rows, type);
  expect((await get(`/stores/orders-by-customer/00501?after=${keyless.body.position}`)).body.value).toBe(1);
});

test('one bad record or row stores nothing, and nothing is coerced', async () => {
  const { post, keys } = await serve();
  const good = { key: 'good', value: ann };
  for (const [bad, detail] of [
    [{ key: 'b', value: { ...ann, cents: '5' } }, /cents must be integer/],
    [{ key: 'b', value: { cents: 5 } }, /customer is missing/],
    [{ key: 5, value: ann }, /key must be string/],
    [{ key: null, value: ann }, /key/],
    [{ key: 'b' }, /value/],
    [{ key: 'b', value: ann, timestmap: 1 }, /timestmap/],
    [{ key: 'b', value: ann, timestamp: '1' }, /timestamp/],
    [{ key: 'b', value: ann, partition: 4 }, /partition/],
    [{ key: 'b', value: ann, headers: { a: 1 } }, /headers/],
    [null, /records/],
  ]) {
    const { status, body } = await post('/topics/people/records', { records: [good, bad] });
    expect({ status, detail: body.detail }).toEqual({ status: 400, detail: expect.stringMatching(detail) });
    expect(body.detail).toMatch(/records\W1\b/);
  }
  const csv = await post('/topics/people/rows?key=customer', 'customer,cents\na,1\nb,lots\n', 'text/csv');
  expectProblem(csv, 400, 'BAD_ROW', /line 3.*cents/);
  expect(await keys('/stores/people?after=now')).toEqual([]);
});

test('a write may be 16 MiB', async () => {
  const { get, write } = await serve();
  const value = 'x'.repeat(16 * 1024);
  const after = await write(
    'words',
    Array.from({ length: 1024 }, (_, at) => [`k${at}`, value]),
  );
  for (const key of ['k0', 'k1023']) {
    expect((await get(`/stores/words/${key}?${after}&timeout=1m`)).body.value).toBe(value);
  }
});

test('a body or a record past its limit is 413', async () => {
  const { post, request, keys } = await serve();
  const huge = new Uint8Array(limits.bodyBytesMax + 1);
  expectProblem(await post('/topics/words/records', huge), 413, 'BODY_TOO_LARGE', /33554432 bytes/);
  const chunked = {
    method: 'POST',
    headers: { 'content-type': 'text/csv' },
    body: new Blob([huge, huge]).stream(),
    duplex: 'half',
  };
  expectProblem(await request('/topics/words/rows', chunked), 413, 'BODY_TOO_LARGE', /several requests/);

  const records = [
    { key: 'a', value: 'fine' },
    { key: 'b', value: 'x'.repeat(limits.recordBytesMax + 1) },
  ];
  expectProblem(await post('/topics/words/records', { records }), 413, 'RECORD_TOO_LARGE', /./);
  expect(await keys('/stores/words?after=now')).toEqual([]);
});

test('a body of another type is 415', async () => {
  const { post, request } = await serve();
  const refused = (answer, detail) => expectProblem(answer, 415, 'UNSUPPORTED_MEDIA_TYPE', detail);
  refused(await post('/topics/words/records', '{}', 'application/x-www-form-urlencoded'), /must be application\/json$/);
  refused(await post('/topics/words/records', 'a,b', 'text/csv'), /"text\/csv"/);
  refused(await post('/topics/words/rows', 'a,b', 'text/plain'), /or text\/csv$/);
  refused(await post('/topics/words/rows', 'a,b', 'csv'), /Content-Type/);
  refused(await request('/stores/words/lookup', { method: 'POST' }), /Content-Type is missing/);
  const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
  refused(await request('/topics/words/records', { method: 'POST', headers, body: gzipSync('{}') }), /uncompressed/);
});

test.each([
  ['records', { records: [{ key: 'a', value: 'b' }] }],
  ['rows', ['b']],
])('%s go only to a source that is writable', async (route, body) => {
  const { post, keys } = await serve();
  expectProblem(await post(`/topics/theirs/${route}`, body), 403, 'TOPIC_NOT_WRITABLE', /writable: true/);
  for (const topic of ['nothing', 'shop-words-changelog']) {
    expectProblem(await post(`/topics/${topic}/${route}`, body), 404, 'TOPIC_NOT_FOUND', /it reads .*orders/);
  }
  expect(await keys('/stores/theirs?after=now')).toEqual([]);
});

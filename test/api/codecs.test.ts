import { codec, Type, topology } from 'stillwell';
import { expect, test } from 'vitest';
import { expectProblem, serve } from './shop.ts';

const Point = Type.Object({ x: Type.Integer(), label: Type.Optional(Type.String({ default: 'none' })) });
const reversed = {
  encode: (text) => [...text].reverse().join(''),
  decode: (bytes) => [...Buffer.from(bytes).toString()].reverse().join(''),
};

function tableOf(key, value = key) {
  const app = topology('codecs');
  app.table('data', { key, value, store: 'data' });
  return app;
}

/** Each sample is a value in JSON and its text in a URL. They are in key order. */
// biome-ignore format: a row for each codec
const cases = [
  ['string', codec.string(), [['00501', '00501'], ['true', 'true'], ['é', 'é']]],
  ['int32', codec.int32(), [[-2147483648, '-2147483648'], [0, '0'], [9, '9'], [10, '10']]],
  ['int64', codec.int64(), [['-9223372036854775808', '-9223372036854775808'], ['9007199254740993', '9007199254740993']]],
  ['float64', codec.float64(), [['-Infinity', '-Infinity'], [-0.5, '-0.5'], [1e21, '1e+21'], ['NaN', 'NaN']]],
  ['bytes', codec.bytes(), [['AA', 'AA'], ['-_8', '-_8']]],
  ['json with a schema', codec.json(Point), [[{ x: 1, extra: { deep: [null, '1'] } }, '{ "x": 1, "extra": {"deep": [null, "1"]} }']]],
  ['json', codec.json(), [[[1, 'a/b'], '[1,"a/b"]'], [[2, false], '[2,false]']]],
  ['json that is falsy', codec.json(), [[false, 'false']]],
  ['custom', codec.custom(reversed), [['YmE', 'YmE']]],
  ['custom with a schema', codec.custom({ ...reversed, schema: Type.String() }), [['ba', 'ba'], ['ab', 'ab']]],
];

test.each(cases)('%s travels as key and value', async (_name, type, samples) => {
  const { get, post, write } = await serve(tableOf(type));
  const after = await write(
    'data',
    samples.map(([json]) => [json, json]),
  );
  const rows = samples.map(([json]) => ({ key: json, value: json, timestamp: expect.any(Number) }));

  expect((await get(`/stores/data?${after}`)).body.rows).toEqual(rows);
  const bulk = await post('/stores/data/lookup', { keys: samples.map(([json]) => json) });
  expect(bulk.body.rows).toEqual(rows.map((row) => ({ ...row, found: true })));
  for (const [json, text] of samples) {
    const { key, value } = (await get(`/stores/data/${encodeURIComponent(text)}`)).body;
    expect([key, value]).toEqual([json, json]);
  }
});

test('an int64 sent as a JSON number keeps its digits', async () => {
  const { get, post } = await serve();
  const written = await post(
    '/topics/longs/records',
    '{"records":[{"key":9007199254740993,"value":9007199254740993}]}',
  );
  const exact = { key: '9007199254740993', value: '9007199254740993' };
  expect((await get(`/stores/longs/9007199254740993?after=${written.body.position}`)).body).toMatchObject(exact);
  const { body } = await post('/stores/longs/lookup?after=now', '{"keys":[9007199254740993,9007199254740992]}');
  expect(body.rows).toMatchObject([exact, { key: '9007199254740992', found: false }]);
});

test("a value's __proto__ field is data", async () => {
  const { get, post } = await serve(tableOf(codec.string(), codec.json()));
  const value = '{"__proto__":{"admin":true},"constructor":{"prototype":1}}';
  await post('/topics/data/records', `{"records":[{"key":"a","value":${value}}]}`);
  expect((await get('/stores/data/a?after=now')).text).toContain(`"value":${value}`);
  expect({}.admin).toBeUndefined();
});

test('a nullable stream takes a null value', async () => {
  const app = topology('codecs');
  app
    .stream('data', { key: codec.string(), value: codec.nullable(codec.int32()) })
    .mapValues((value) => value ?? -1)
    .groupBy(() => 'all', { key: codec.string(), value: codec.int32(), name: 'all' })
    .aggregate({ store: 'sum', value: codec.int32(), initial: () => 0, add: (sum, value) => sum + value });
  const { get, write } = await serve(app);
  const after = await write('data', [
    [null, null],
    ['b', 10],
  ]);
  expect((await get(`/stores/sum/all?${after}`)).body.value).toBe(9);
});

test("a scan's bounds may be the first items of a JSON key", async () => {
  const pair = codec.json(Type.Tuple([Type.String(), Type.Integer()]));
  const { get, write, keys } = await serve(tableOf(pair, codec.string()));
  const all = [
    ['a', 1],
    ['b', 2],
    ['b', 10],
    ['c', 1],
  ];
  const after = await write(
    'data',
    all.map((key) => [key, 'x']),
  );
  expect(await keys(`/stores/data?prefix=["b"]&${after}`)).toEqual(all.slice(1, 3));
  expect(await keys('/stores/data?from=["b"]')).toEqual(all.slice(1));
  expectProblem(await get('/stores/data?from=7'), 400, 'INVALID_DATA', /^from must be array/);
  expectProblem(await get('/stores/data/["b","2"]'), 400, 'INVALID_DATA', /^key\.1 must be integer/);
});

import { codec, Type, topology } from 'stillwell';
import { expect, test, vi } from 'vitest';
import { Replica } from '../../src/state/replica.ts';
import { expectProblem, serve } from '../api/shop.ts';
import { range } from '../cluster/deployment.ts';

const Place = Type.Tuple([Type.String(), Type.Integer()]);

function people(version = 1) {
  const app = topology('people', { key: codec.string(), value: codec.json() });
  const indexes = {
    age: { key: codec.int32(), of: ({ age }) => age, version },
    tag: { key: codec.string(), of: ({ tags }) => tags },
    serial: { key: codec.int64(), of: ({ age }) => 2n ** 60n + BigInt(age) },
    place: { key: codec.json(Place), of: ({ city = '', age }) => [city, age] },
  };
  app.table('people', { store: 'people', indexes });
  app.globalTable('everyone', { store: 'everyone', indexes });
  app.table('plain', { store: 'plain' });
  return app;
}

const rows = [
  ['ann', { age: 30, city: 'York', tags: ['tea', 'team', 'tea'] }],
  ['bob', { age: 9, city: 'Bath', tags: [] }],
  ['cy', { age: 30, city: 'York', tags: ['tea'] }],
  ['dee', { age: -1, city: 'York', tags: ['te\0', ''] }],
];

test.each([
  { store: 'people', kind: 'a table' },
  { store: 'everyone', kind: 'a global table' },
])('$kind answers equality, ranges, prefixes and reverse order by index', async ({ store }) => {
  const { write, get, keys, url, handle } = await serve(people());
  const path = `/stores/${store}?${await write(store, rows)}`;
  const by = async (query) => (await keys(`${path}&${query}`)).join();

  expect(await by('index=age')).toBe('dee,bob,ann,cy');
  expect(await by('index=age&eq=30')).toBe('ann,cy');
  expect(await by('index=age&eq=31')).toBe('');
  expect(await by('index=age&from=9&to=30&reverse')).toBe('cy,ann,bob');
  expect(await by('index=tag&eq=tea')).toBe('ann,cy');
  expect(await by('index=tag&eq=')).toBe('dee');
  expect(await by('index=tag&prefix=te')).toBe('dee,ann,cy,ann');
  expect(await by('index=place&prefix=["York"]')).toBe('dee,ann,cy');
  expect(await by('index=place&eq=["York",30]')).toBe('ann,cy');

  const bob = { key: 'bob', value: rows[1][1], timestamp: expect.any(Number) };
  const indexKey = String(2n ** 60n + 9n);
  expect((await get(`${path}&index=serial&eq=${indexKey}`)).body).toEqual({
    rows: [{ ...bob, indexKey }],
    next: null,
    stale: false,
  });
  const typed = handle.store(store).scan({ index: 'serial', eq: BigInt(indexKey) });
  expect((await typed.next()).value).toEqual({ ...bob, indexKey: BigInt(indexKey) });

  const lines = await fetch(`${url}${path}&index=tag&from=tea`, { headers: { accept: 'application/x-ndjson' } });
  const streamed = (await lines.text()).trimEnd().split('\n').map(JSON.parse);
  expect(streamed.map((row) => `${row.indexKey} ${row.key}`)).toEqual(['tea ann', 'tea cy', 'team ann']);
});

test('the top ten cost about ten rows on each partition', async () => {
  const { write, keys } = await serve(people());
  const after = await write(
    'people',
    range(1000).map((age) => [`p${age}`, { age }]),
  );
  await keys(`/stores/people?limit=1&${after}`);
  const reads = vi.spyOn(Replica.prototype, 'get');
  const top = await keys('/stores/people?index=age&reverse&limit=10');
  const count = reads.mock.calls.length;
  reads.mockRestore();
  expect(top).toEqual(range(10).map((at) => `p${999 - at}`));
  expect(count).toBeGreaterThanOrEqual(10);
  expect(count).toBeLessThanOrEqual(4 * 12);
});

test('a wrong index, bound or cursor is a 400 that names it', async () => {
  const { write, get, handle } = await serve(people());
  const after = await write('people', rows);
  const cursorOf = async (query) => (await get(`/stores/people?${after}&limit=1&${query}`)).body.next;
  const cursor = await cursorOf('index=age');
  const altered = `${cursor.slice(0, 12)}${cursor[12] === 'A' ? 'B' : 'A'}${cursor.slice(13)}`;
  const refusals = [
    ['people?index=height', /no index "height"; store people has age, tag, serial, place/],
    ['people?index=', /no index ""/],
    ['plain?index=age', /no index "age"; store plain has none/],
    ['people?eq=ann', /^eq needs an index/],
    ['people?index=age&eq=1&from=0', /^eq cannot be combined with from/],
    ['people?index=tag&eq=a&prefix=a', /^eq cannot be combined with prefix/],
    ['people?index=age&since=1', /^since does not apply/],
    [`people?index=tag&eq=${'x'.repeat(4001)}`, /^eq cannot bound a scan of index tag/],
    ['people?index=age&cursor=forged', /^cursor/],
    [`people?index=age&cursor=${altered}`, /^cursor/],
    [`people?index=age&reverse&cursor=${cursor}`, /^cursor/],
    [`people?index=tag&cursor=${cursor}`, /^cursor/],
    [`people?cursor=${cursor}`, /^cursor/],
    [`everyone?index=age&cursor=${cursor}`, /^cursor/],
    [`people?index=age&cursor=${await cursorOf('')}`, /^cursor/],
  ];
  for (const [path, detail] of refusals) expectProblem(await get(`/stores/${path}`), 400, 'BAD_REQUEST', detail);
  for (const [query, detail] of [
    ['age&eq=old', /^eq/],
    ['age&from=1.5', /^from/],
    ['age&to=ann', /^to/],
    ['age&prefix=3', /^prefix: the key of index age/],
    ['place&eq=["York"]', /^eq/],
  ]) {
    expectProblem(await get(`/stores/people?index=${query}`), 400, 'INVALID_DATA', detail);
  }
  for (const [settings, message] of [
    [{ index: 'height' }, /no index "height"/],
    [{ eq: 1 }, /^eq needs/],
    [{ index: 'age', eq: '30' }, /^eq cannot bound a scan of index age/],
    [{ index: 'age', eq: null }, /^eq cannot bound/],
    [{ index: 'place', eq: 'York' }, /^eq cannot bound/],
    [{ index: 'tag', to: 1 }, /^to cannot bound/],
  ]) {
    const refused = { code: 'BAD_REQUEST', message: expect.stringMatching(message) };
    await expect(handle.store('people').scan(settings).next()).rejects.toMatchObject(refused);
  }

  expect((await get(`/stores/people?index=age&cursor=${cursor}`)).status).toBe(200);
  const raised = await serve(people(2));
  expectProblem(await raised.get(`/stores/people?index=age&cursor=${cursor}`), 400, 'BAD_REQUEST', /index has changed/);
});

test('the list of stores and the spec show each index with its type', async () => {
  const { get } = await serve(people(2));
  const { stores } = (await get('/stores')).body;
  expect(stores.map(({ name, indexes }) => [name, indexes.length]).sort()).toEqual([
    ['everyone', 4],
    ['people', 4],
    ['plain', 0],
  ]);
  expect(stores[0].indexes[0]).toMatchObject({ name: 'age', key: { codec: 'int32' }, version: 2 });

  const { paths, components } = (await get('/openapi.json')).body;
  const parametersOf = (store) =>
    Object.fromEntries(paths[`/stores/${store}`].get.parameters.map(({ name, schema }) => [name, schema]));
  const rowOf = (store) =>
    paths[`/stores/${store}`].get.responses[200].content['application/json'].schema.properties.rows.items;
  expect(parametersOf('people').index.enum).toEqual(['age', 'tag', 'serial', 'place']);
  expect(parametersOf('people').eq.anyOf.map(({ type }) => type)).toContain('integer');
  const indexKeys = rowOf('people').properties.indexKey.anyOf.map(({ $ref }) => $ref.split('/').at(-1));
  expect(indexKeys.map((name) => components.schemas[name].type)).toEqual(['integer', 'string', 'string', 'array']);
  expect(rowOf('people').required).not.toContain('indexKey');
  expect(parametersOf('plain')).not.toHaveProperty('index');
  expect(rowOf('plain').properties).not.toHaveProperty('indexKey');
});

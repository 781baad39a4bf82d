import { readFileSync } from 'node:fs';
import createClient from 'openapi-fetch';
import { codec, Type } from 'stillwell';
import { Check } from 'typebox/schema';
import { expect, test } from 'vitest';
import flights from '../../examples/flights/app.ts';
import { typeErrors } from './generated-client.ts';
import { serve, shop } from './shop.ts';

test('openapi/flights.json is current; `npm run openapi` renews it', async () => {
  const { get } = await serve(flights);
  const saved = JSON.parse(readFileSync(new URL('../../openapi/flights.json', import.meta.url), 'utf8'));
  expect(saved).toEqual((await get('/openapi.json')).body);
});

test('each store and writable source has its own paths and ids', async () => {
  const { body } = await (await serve()).get('/openapi.json');
  expect(body.openapi).toBe('3.1.0');
  const ids = Object.entries(body.paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, { operationId }]) => [operationId, `${method} ${path}`]),
  );
  expect(new Map(ids).size).toBe(ids.length);
  expect(Object.fromEntries(ids)).toMatchObject({
    'get-numbers': 'get /stores/numbers/{key}',
    'scan-numbers': 'get /stores/numbers',
    'lookup-numbers': 'post /stores/numbers/lookup',
    'produce-orders': 'post /topics/orders/records',
    'load-orders': 'post /topics/orders/rows',
  });
  expect(Object.keys(body.paths).filter((path) => /peer|topics\/theirs/.test(path))).toEqual([]);
});

test('answers fit the spec', async () => {
  const { get, post } = await serve();
  const spec = (await get('/openapi.json')).body;
  const answers = [
    ['/topics/longs/records', await post('/topics/longs/records', { records: [{ key: '1', value: '2' }] })],
    ['/stores/longs/{key}', await get('/stores/longs/1?after=now')],
    ['/stores/longs/{key}', await get('/stores/longs/2?after=now')],
    ['/stores/longs/lookup', await post('/stores/longs/lookup', { keys: [1, 2] })],
    ['/cluster/stores/{name}', await get('/cluster/stores/longs')],
  ];
  for (const path of ['/stores/longs', '/stores', '/cluster', '/healthz', '/readyz'])
    answers.push([path, await get(path)]);

  for (const [path, { status, headers, body }] of answers) {
    const [{ responses }] = Object.values(spec.paths[path]);
    const { schema } = responses[status].content[headers.get('content-type').split(';')[0]];
    const rooted = { ...schema, components: spec.components };
    expect(Check(rooted, body), path).toBe(true);
    expect(Check(rooted, {}), path).toBe(false);
  }
});

test('a generated client keeps the digits of an int64', async () => {
  const { url } = await serve();
  const api = createClient({ baseUrl: url });
  const key = '9007199254740993';
  const written = await api.POST('/topics/longs/records', { body: { records: [{ key, value: key }] } });
  const query = { after: [written.data.position, 'now'] };
  const { data } = await api.GET('/stores/longs/{key}', { params: { path: { key }, query } });
  expect(data).toMatchObject({ key, value: key });
});

test("a generated client has each store's types", async () => {
  const Tree = Type.Cyclic(
    { Tree: Type.Object({ size: Type.Integer(), children: Type.Array(Type.Ref('Tree')) }) },
    'Tree',
  );
  const Mixed = Type.Object({
    pair: Type.Tuple([Type.String(), Type.Integer()]),
    counts: Type.Record(Type.String(), Type.Integer()),
    definitions: Type.Literal('kept'),
    tree: Tree,
  });
  const app = shop();
  app.table('trees', { key: codec.json(Type.Array(Type.Integer())), value: codec.json(Tree), store: 'definitions' });
  app.table('mixed', { key: codec.bytes(), value: codec.json(Mixed), store: 'mixed' });
  const { body } = await (await serve(app)).get('/openapi.json');

  const code = `
    const key = '9007199254740993';
    const written = await api.POST('/topics/longs/records', { body: { records: [{ key, value: key }, { key, value: null }] } });
    const long = await api.GET('/stores/longs/{key}', { params: { path: { key }, query: { after: [written.data!.position] } } });
    long.data!.value satisfies string;
    long.error!.code satisfies string;
    // @ts-expect-error A number would have been rounded.
    await api.GET('/stores/longs/{key}', { params: { path: { key: 9007199254740993 } } });
    // @ts-expect-error cents is missing.
    await api.POST('/topics/orders/records', { body: { records: [{ value: { customer: 'ann' } }] } });
    await api.POST('/topics/orders/records', { body: { records: [{ value: { customer: 'ann', cents: 1 } }] } });

    const numbers = await api.GET('/stores/numbers', { params: { query: { from: -1, reverse: true } } });
    numbers.data!.rows[0].key satisfies number;
    const [tree] = (await api.POST('/stores/definitions/lookup', { body: { keys: [[1]] } })).data!.rows;
    if (tree.found) tree.value.children[0].children[0].size satisfies number;
    const { value } = (await api.GET('/stores/mixed/{key}', { params: { path: { key: 'AA' } } })).data!;
    value.pair[1] satisfies string | number;
    value.counts.any satisfies number;
    value.definitions satisfies 'kept';
    // @ts-expect-error It is a number, and not any.
    value.tree.children[0].size satisfies string;
  `;
  expect(await typeErrors(body, code)).toEqual([]);
});

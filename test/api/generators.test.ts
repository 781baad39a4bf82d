// What `npm run check:clients` once found in the spec, without its Python tools.
import { codec, Type } from 'stillwell';
import { Check } from 'typebox/schema';
import { expect, test } from 'vitest';
import { asComponents } from '../../src/api/schemas/components.ts';
import { expectProblem, serve, shop } from './shop.ts';

/** The schema as the spec shows it, which must take and refuse what the app's own does. */
function shown(schema, samples) {
  const [[, component]] = asComponents('it', schema);
  const isTaken = (value) => {
    try {
      return codec.json(schema).fromJson(value) === value;
    } catch {
      return false;
    }
  };
  expect(samples.map((value) => Check(component, value))).toEqual(samples.map(isTaken));
  return component;
}

test('a tuple ends by `maxItems`, since the Python generator refuses `items: false`', () => {
  const pair = shown(Type.Tuple([Type.String(), Type.Integer()]), [['a'], ['a', 1], ['a', 1, 2], [1, 'a']]);
  expect(pair).toEqual({
    type: 'array',
    prefixItems: [{ type: 'string' }, { type: 'integer' }],
    minItems: 2,
    maxItems: 2,
  });
});

test("a union's literals are an enum, since a Python client takes only the first `const`", () => {
  const samples = ['a', 'b', 'c', 1, 2, 1.5, true, false, null];
  const [a, b] = [Type.Literal('a'), Type.Literal('b')];
  expect(shown(Type.Union([a, b], { description: 'Which.' }), samples)).toEqual({
    description: 'Which.',
    type: 'string',
    enum: ['a', 'b'],
  });
  const described = Type.Literal('c', { description: 'Rare.' });
  expect(shown(Type.Union([a, Type.Literal(1), Type.Null(), b, described]), samples).anyOf).toEqual([
    { type: 'string', enum: ['a', 'b'] },
    { type: 'number', enum: [1] },
    { type: 'null' },
    { type: 'string', enum: ['c'], description: 'Rare.' },
  ]);
});

test("`key` is required for a table's rows, and not for a stream's", async () => {
  const { get, post } = await serve(shop());
  const { paths } = (await get('/openapi.json')).body;
  const isRequired = (topic) =>
    paths[`/topics/${topic}/rows`].post.parameters.find(({ name }) => name === 'key').required;
  const rows = [{ customer: 'ann', cents: 1 }];
  expect([isRequired('people'), isRequired('orders')]).toEqual([true, false]);
  expectProblem(await post('/topics/people/rows', rows), 400, 'BAD_REQUEST', /key/);
  expect((await post('/topics/orders/rows', rows)).status).toBe(200);
});

test('no parameter has a `default`, which a Python client sends even where it is refused', async () => {
  const app = shop();
  app.table('rates', { key: codec.string(), value: codec.string(), history: '1d', store: 'rates' });
  const { get } = await serve(app);
  const { paths } = (await get('/openapi.json')).body;
  const parameters = Object.values(paths).flatMap((path) => Object.values(path).flatMap((it) => it.parameters ?? []));
  expect(paths['/stores/rates/{key}'].get.parameters.map(({ name }) => name)).toContain('limit');
  expectProblem(await get('/stores/rates/a?limit=100'), 400, 'BAD_REQUEST', /^limit does not apply/);
  expect(parameters.filter(({ schema }) => 'default' in schema)).toEqual([]);
});

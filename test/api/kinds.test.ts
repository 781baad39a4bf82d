import { codec, Type, topology, windows } from 'stillwell';
import { Check } from 'typebox/schema';
import { expect, test } from 'vitest';
import { serviceOf } from '../../src/app/handle.ts';
import { typeErrors } from './generated-client.ts';
import { expectProblem, serve } from './shop.ts';
import { all } from './sites.ts';

function everyKind() {
  const app = topology('kinds', { key: codec.string(), value: codec.string() });
  const events = app.stream('events');
  const grouped = events.groupByKey();
  grouped.count({ store: 'plain' });
  grouped.windowedBy(windows.tumbling({ size: '5m' })).count({ store: 'bursts', retention: '1h' });
  grouped.windowedBy(windows.session({ gap: '1m' })).count({ store: 'visits', retention: '2h' });
  const stores = { notes: app.keyValueStore('notes') };
  events.process({ stores, process: (value, key, context) => context.stores.notes.put(key, value) });
  app.table('rates', { value: codec.json(Type.Object({ cents: Type.Integer() })), history: '1d', store: 'rates' });
  app.globalTable('cities', { store: 'cities' });
  return app;
}

const names = ['bursts', 'cities', 'notes', 'plain', 'rates', 'visits'];

test("/stores shows each kind's shape, and nothing shows an operator's own stores", async () => {
  const { get, handle } = await serve(everyKind());
  const { stores } = (await get('/stores')).body;
  expect(stores.map(({ key, value, partitions, partitioner, indexes, ...shape }) => shape)).toEqual([
    { name: 'bursts', kind: 'window', windowSizeMs: 300_000, retentionMs: 3_600_000 },
    { name: 'cities', kind: 'global' },
    { name: 'notes', kind: 'key-value', scattered: true },
    { name: 'plain', kind: 'key-value' },
    { name: 'rates', kind: 'versioned', historyMs: 86_400_000 },
    { name: 'visits', kind: 'session', retentionMs: 7_200_000 },
  ]);
  const internal = [...serviceOf(handle).plan.stores.keys()].filter((name) => !names.includes(name));
  expect(internal).toContain('rates-history');
  const spec = (await get('/openapi.json')).text;
  expect(spec).not.toContain('"internal"');
  for (const name of internal) {
    expect(spec).not.toContain(name);
    expect(() => handle.store(name)).toThrow(/; the stores are (\w+, ){5}\w+$/);
    for (const path of [`/stores/${name}`, `/cluster/stores/${name}`]) {
      expectProblem(await get(path), 404, 'STORE_NOT_FOUND', new RegExp(`the stores are ${names.join(', ')}$`));
    }
  }
});

test("a parameter that does not suit the store's kind is a 400 that names it", async () => {
  const { get, post, handle } = await serve(everyKind());
  const unfit = [
    ...['plain/a?since=1', 'plain/a?asOf=1', 'cities/a?versions=true', 'plain?until=1', 'rates?since=1'],
    ...['bursts/a?asOf=1', 'visits/a?versions=true', 'rates/a?limit=1', 'rates/a?versions=true&asOf=1'],
  ];
  for (const path of unfit) {
    expectProblem(
      await get(`/stores/${path}`),
      400,
      'BAD_REQUEST',
      new RegExp(`^${/(\w+)=\w+$/.exec(path)[1]} does not`),
    );
  }
  for (const [store, name] of [
    ['plain', 'asOf'],
    ['bursts', 'asOf'],
    ['rates', 'since'],
  ]) {
    const answer = await post(`/stores/${store}/lookup?${name}=1`, { keys: ['a'] });
    expectProblem(answer, 400, 'BAD_REQUEST', new RegExp(`^${name} does not`));
  }
  for (const path of ['bursts/a?since=-1', 'bursts?until=soon', 'rates/a?asOf=1.5', 'bursts/a?limit=0']) {
    expectProblem(await get(`/stores/${path}`), 400, 'BAD_REQUEST', new RegExp(`^${/(\w+)=/.exec(path)[1]} is`));
  }
  // A zero byte takes two in front of a window.
  const long = '\0'.repeat(2001);
  expectProblem(await post('/stores/bursts/lookup', { keys: [long] }), 400, 'KEY_TOO_LONG', /4002 bytes/);
  expectProblem(await get(`/stores/bursts?prefix=${encodeURIComponent(long)}`), 400, 'BAD_REQUEST', /^prefix/);

  const [plain, bursts] = [handle.store('plain'), handle.store('bursts')];
  const calls = [
    [() => bursts.get('a'), /read the windows/],
    [() => plain.get('a', { asOf: 1 }), /^asOf/],
    [() => all(plain.windows('a')), /^windows/],
    [() => all(bursts.versions('a')), /^versions/],
    [() => all(plain.scan({ since: 1 })), /^since/],
    [() => all(handle.store('rates').scan({ asOf: 1 })), /^asOf/],
    [() => all(bursts.windows('a', { until: new Date() })), /^until must/],
  ];
  for (const [call, message] of calls) {
    await expect(call()).rejects.toMatchObject({ code: 'BAD_REQUEST', message: expect.stringMatching(message) });
  }
});

test("each kind's answers fit its spec, which lists only the parameters that it takes", async () => {
  const { get, post, write } = await serve(everyKind());
  await write('events', [['a', 'v']]);
  await write('cities', [['a', 'v']]);
  await write('rates', [['a', { cents: 1 }]]);
  const spec = (await get('/openapi.json')).body;
  const samples = { asOf: Date.now() + 60_000, since: 0, until: 2 ** 47, reverse: true, limit: 1, versions: true };
  const fits = (operation, { status, body }) => {
    const schema = { ...operation.responses[200].content['application/json'].schema, components: spec.components };
    expect([status, Check(schema, body), Check(schema, {})], JSON.stringify(body)).toEqual([200, true, false]);
  };
  for (const name of names) {
    const routes = [
      [spec.paths[`/stores/${name}`].get, (query) => get(`/stores/${name}?${query}`)],
      [spec.paths[`/stores/${name}/{key}`].get, (query) => get(`/stores/${name}/a?${query}`)],
      [
        spec.paths[`/stores/${name}/lookup`].post,
        (query) => post(`/stores/${name}/lookup?${query}`, { keys: ['a', 'b'] }),
      ],
    ];
    for (const [operation, ask] of routes) {
      fits(operation, await ask('after=now'));
      const listed = operation.parameters.map((parameter) => parameter.name);
      for (const [parameter, sample] of Object.entries(samples)) {
        const needs = listed.includes('versions') && !['asOf', 'versions'].includes(parameter) ? '&versions' : '';
        const answer = await ask(`${parameter}=${sample}${needs}`);
        if (listed.includes(parameter)) fits(operation, answer);
        else expect(answer.status, `${operation.operationId} ${parameter}`).toBe(400);
      }
    }
    fits(spec.paths['/cluster/stores/{name}'].get, await get(`/cluster/stores/${name}`));
  }
  fits(spec.paths['/stores'].get, await get('/stores'));

  const code = `
    const path = { key: 'a' };
    const bursts = await api.GET('/stores/bursts/{key}', { params: { path, query: { since: 0 } } });
    bursts.data!.windows[0] satisfies { start: number; end: number; value: number; closed: boolean };
    (await api.GET('/stores/visits')).data!.rows[0].window.end satisfies number;
    const rates = (await api.GET('/stores/rates/{key}', { params: { path, query: { versions: true } } })).data!;
    ('versions' in rates ? rates.versions[0].value?.cents : rates.value.cents) satisfies number | undefined;
    // @ts-expect-error It has no windows.
    await api.GET('/stores/plain/{key}', { params: { path, query: { since: 0 } } });
  `;
  expect(await typeErrors(spec, code)).toEqual([]);
});

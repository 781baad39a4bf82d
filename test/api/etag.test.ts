import { windows } from 'stillwell';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Instance } from '../../src/app/instance.ts';
import { client, serve, shop } from './shop.ts';
import { run, sites } from './sites.ts';

const unless = (tags) => ({ headers: { 'if-none-match': tags } });

describe.each(sites)('on $name', (site) => {
  test('a tag holds on every instance until its row, its windows or its versions change', async () => {
    const { handles, produce } = await run(site, (app, input, options) => {
      const table = app.table(input, { ...options, store: 'latest', history: '1d' });
      table
        .toStream()
        .groupByKey()
        .windowedBy(windows.tumbling({ size: 1000, grace: 0 }))
        .count({ store: 'counts', retention: '1d' });
    });
    const clients = handles.map(({ url }) => client(url));
    const write = (key, value, timestamp) => produce([{ key, value, timestamp }], 'latest', 'counts');
    const paths = ['/stores/latest/a', '/stores/counts/a', '/stores/latest/a?versions'];
    await write('a', 'one', 1);
    const tags = await Promise.all(paths.map(async (path) => (await clients[0].get(path)).headers.get('etag')));
    const statuses = async () => {
      const asked = clients.flatMap(({ get }) => paths.map((path, at) => get(path, unless(tags[at]))));
      return new Set((await Promise.all(asked)).map(({ status }) => status));
    };
    // These move the partitions' positions, and nothing of the key's.
    await produce(
      [...'bcdefghijk'].map((key) => ({ key, value: 'other', timestamp: 1 })),
      'latest',
      'counts',
    );
    expect(await statuses()).toEqual(new Set([304]));
    await write('a', 'two', 2);
    expect(await statuses()).toEqual(new Set([200]));
  });
});

test('If-None-Match is read as RFC 9110 says', async () => {
  const { get, write } = await serve(shop(), { cors: 'https://shop.example' });
  const first = await get(`/stores/words/a?${await write('words', [['a', 'x']])}`);
  const tag = first.headers.get('etag');
  expect([tag, first.headers.get('cache-control')]).toEqual([expect.stringMatching(/^W\/"[\w-]+"$/), 'no-cache']);

  for (const tags of [tag, tag.slice(2), `"a,b", ${tag} ,W/"c"`, '*']) {
    for (const method of ['GET', 'HEAD']) {
      const { status, text, headers } = await get('/stores/words/a', { ...unless(tags), method });
      expect([status, text, headers.get('etag'), headers.get('cache-control')]).toEqual([304, '', tag, 'no-cache']);
    }
  }
  for (const tags of ['"other"', tag.slice(3, -1), tag.replace('"', '"x'), '"*"', ''])
    expect((await get('/stores/words/a', unless(tags))).body).toMatchObject({ key: 'a', value: 'x', stale: false });

  const origin = { origin: 'https://shop.example' };
  const fromPage = await get('/stores/words/a', { headers: { ...origin, 'if-none-match': tag } });
  expect([fromPage.status, fromPage.headers.get('access-control-expose-headers')]).toEqual([
    304,
    expect.stringContaining('etag'),
  ]);
  const preflight = await get('/stores/words/a', { method: 'OPTIONS', headers: origin });
  expect(preflight.headers.get('access-control-allow-headers')).toMatch(/idempotency-key.*if-none-match/);

  const after = await write('words', [['a', null]]);
  for (const tags of [tag, '*']) {
    const { status, headers } = await get(`/stores/words/a?${after}`, unless(tags));
    expect([status, headers.get('etag'), headers.get('cache-control')]).toEqual([404, null, 'no-store']);
  }
  const { parameters, responses } = (await get('/openapi.json')).body.paths['/stores/words/{key}'].get;
  expect(parameters).toContainEqual(expect.objectContaining({ in: 'header', name: 'If-None-Match', required: false }));
  expect(responses[304]).toEqual({ description: expect.any(String), headers: responses[200].headers });
  expect(responses[200].headers).toHaveProperty('ETag');
});

test('a stale copy confirms no earlier answer, and its own is not kept', async () => {
  const { get, write } = await serve();
  const tag = (await get(`/stores/words/a?${await write('words', [['a', 'x']])}`)).headers.get('etag');
  const lookUp = Instance.prototype.get;
  const spy = vi.spyOn(Instance.prototype, 'get').mockImplementation(async function (...args) {
    const { row, from } = await lookUp.apply(this, args);
    return { row, from: { ...from, stale: true } };
  });
  onTestFinished(() => spy.mockRestore());
  const { body, headers } = await get('/stores/words/a', unless(tag));
  expect([body.stale, headers.get('etag'), headers.get('cache-control')]).toEqual([true, tag, 'no-store']);
});

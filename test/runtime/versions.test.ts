import { codec, Type, topology, windows } from 'stillwell';
import { expect, test } from 'vitest';
import { appSite, now, rowsOf } from '../support/app.ts';

const text = { key: codec.string(), value: codec.json() };
const Spend = Type.Object({ cents: Type.Integer() });

function spending(site, options) {
  const app = topology(site.id, text);
  app
    .stream('in')
    .groupByKey()
    .aggregate({ store: 'spend', ...options });
  return app;
}

const inEuros = { initial: () => ({ euros: 0 }), add: ({ euros }, more) => ({ euros: euros + more }) };
const inCents = {
  version: 2,
  value: codec.json(Spend),
  migrate: ({ euros }) => ({ cents: euros * 100 }),
  initial: () => ({ cents: 0 }),
  add: ({ cents }, more) => ({ cents: cents + more * 100 }),
};

async function spend(handle, ...keys) {
  await handle.produce(
    'in',
    keys.map((key) => ({ key, value: 1 })),
  );
  return rowsOf(handle.store('spend'));
}

test('each row is migrated once, from the version that wrote it, however often the store is rebuilt', async () => {
  const site = appSite();
  await spend(await site.start(spending(site, inEuros)), 'a', 'b');
  const expected = [
    ['a', { cents: 100 }],
    ['b', { cents: 200 }],
  ];
  expect(await spend(await site.start(spending(site, inCents)), 'b')).toEqual(expected);
  expect(await rowsOf((await site.start(spending(site, inCents))).store('spend'))).toEqual(expected);

  const third = { ...inCents, value: codec.json(), version: 3, migrate: (old, version) => ({ ...old, version }) };
  expect(await rowsOf((await site.start(spending(site, third))).store('spend'))).toEqual([
    ['a', { euros: 1, version: 1 }],
    ['b', { cents: 200, version: 2 }],
  ]);
});

test.each([
  ['throws', ({ missing }) => missing.field, /migrate of store spend failed on a value of version 1/],
  ['breaks the schema', (old) => old, /version 1: .*cents/],
  ['returns nothing', () => {}, /returned no value/],
])('a migrate that %s ends the start, and loses nothing', async (_, migrate, message) => {
  const site = appSite();
  await spend(await site.start(spending(site, inEuros)), 'a');
  await expect(site.start(spending(site, { ...inCents, migrate }))).rejects.toThrow(message);
  expect(await spend(await site.start(spending(site, inCents)), 'a')).toEqual([['a', { cents: 200 }]]);
});

test('source tables and windows are migrated too', async () => {
  const site = appSite();
  const build = (options) => {
    const app = topology(site.id, text);
    app.table('rows', { store: 'rows', ...options });
    const sums = { store: 'sums', initial: () => 0, add: (sum, more) => sum + more, ...options };
    app
      .stream('in')
      .groupByKey()
      .windowedBy(windows.tumbling({ size: '1h' }))
      .aggregate(sums);
    return app;
  };
  const first = await site.start(build({}));
  for (const topic of ['rows', 'in']) await first.produce(topic, [{ key: 'a', value: 2 }]);
  for (const store of ['rows', 'sums']) await rowsOf(first.store(store), now);
  const second = await site.start(build({ version: 2, migrate: (old) => old * 10 }));
  for (const store of ['rows', 'sums']) expect(await rowsOf(second.store(store))).toEqual([['a', 20]]);
});

test.each([
  [{ version: 2 }, /migrate of .* at version 2, needs a function/],
  [{ migrate: () => 1 }, /runs only when version is 2 or more/],
  [{ version: 1.5, migrate: () => 1 }, /version of .* is 1.5/],
  [{ version: 2, migrate: async () => 1 }, /is async/],
  [{ version: 2, migrate: () => 1, history: '1d' }, /history, which cannot be migrated/],
])('%o is refused', (options, message) => {
  expect(() => topology('app', text).table('rows', options)).toThrow(message);
});

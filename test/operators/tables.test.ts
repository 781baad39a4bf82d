import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { drive, pair, seeded } from './transcript.ts';

const out = (build, options) => drive((app) => build(app).toStream().to('out'), options);

test('a table’s reduce takes a row back before it adds it again', () => {
  const driver = out((app) =>
    app
      .table('in')
      .groupBy((n) => (n < 10 ? 'low' : 'high'))
      .reduce(
        (sum, n) => sum + n,
        (sum, n) => sum - n,
        { name: 'sums' },
      ),
  );
  expect(driver.send('in', 'a=1 b=2 a=3 a=10 b=_')).toBe('low=1@0 low=3@0 low=5@0 low=2@0 high=10@0 low=0@0');
});

test('filterNot deletes a row that it comes to refuse, once', () => {
  expect(out((app) => app.table('in').filterNot((n) => n > 1)).send('in', 'a=1 a=2 a=3 b=_')).toBe('a=1@0 a=_@0');
});

test('rows refer to others of their own table', () => {
  const driver = drive(
    (app) => {
      const bosses = app.table('in');
      bosses.leftJoin(bosses, (boss) => boss, pair, { store: 'above' });
    },
    { partitions: 3 },
  );
  driver.send('in', 'a=b b=c c=c');
  expect(driver.rows('above')).toBe('a=b+c b=c+c c=c+c');
  driver.send('in', 'b=_ c=a');
  expect(driver.rows('above')).toBe('a=b+_ c=a+b');
});

test('a change reaches each of many rows that refer to it', () => {
  const driver = drive((app) => app.table('left').join(app.table('right'), (key) => key, pair, { store: 'both' }));
  driver.send('left', Array.from({ length: 128 }, (_, n) => `k${n}=r`).join(' '));
  driver.send('right', 'r=1 r=2');
  expect(
    driver
      .store('both')
      .scan()
      .map(({ value }) => value),
  ).toEqual(Array(128).fill('r+2'));
});

describe('any graph of tables', () => {
  // Each step makes a table from earlier ones, so that there are chains, diamonds and self-joins.
  const keys = [...'abc'];
  const refer = (n) => keys[n % 4] ?? null;
  const mix = (left, right) => (3 * (left ?? 5) + (right ?? 7)) % 11;
  const joins = {
    join: (left, right) => left !== undefined && right !== undefined,
    leftJoin: (left) => left !== undefined,
    outerJoin: (left, right) => left !== undefined || right !== undefined,
  };
  const isOdd = (n) => n % 2 === 1;
  const shift = (n) => (n === 3 ? null : n + 1);
  const steps = {
    filter: [(a, _, stored) => a.filter(isOdd, stored), (a, _, key) => (isOdd(a[key]) ? a[key] : undefined)],
    mapValues: [(a, _, stored) => a.mapValues(shift, stored), (a, _, key) => (key in a ? shift(a[key]) : undefined)],
    suppress: [(a, _, __, name) => a.suppress({ for: 0, name }), (a, _, key) => a[key]],
  };
  for (const [call, exists] of Object.entries(joins)) {
    const result = (left, right) => (exists(left, right) ? mix(left, right) : undefined);
    steps[call] = [(a, b, stored) => a[call](b, mix, stored), (a, b, key) => result(a[key], b[key])];
    if (call === 'outerJoin') continue;
    steps[`${call} on a foreign key`] = [
      (a, b, _, name) => a[call](b, refer, mix, { name }),
      (a, b, key) => result(a[key], b[refer(a[key])]),
    ];
  }

  const step = fc.tuple(fc.constantFrom(...Object.keys(steps)), fc.nat(9), fc.nat(9), fc.boolean());
  const update = fc.tuple(fc.constantFrom(0, 1), fc.constantFrom(...keys), fc.option(fc.nat(9), { freq: 4 }));
  const grow = (tables, graph, make) => {
    for (const [kind, a, b, isStored] of graph) {
      const name = `t${tables.length}`;
      // The first is one of the last two, which makes long chains.
      tables.push(
        make(steps[kind], tables.at(-1 - (a % 2)), tables[b % tables.length], isStored ? { name } : undefined, name),
      );
    }
    return tables.at(-1);
  };
  const build = (graph) => (app) => {
    const last = grow([app.table('in0'), app.table('in1')], graph, ([make], ...parts) => make(...parts));
    last.toStream().toTable({ store: 'updates' });
    app
      .stream('ask')
      .join(last, (_, n) => n)
      .to('out');
    last
      .groupBy(() => 'all')
      .aggregate({ store: 'sum', initial: () => 0, add: (sum, n) => sum + n + 1, subtract: (sum, n) => sum - n - 1 });
  };
  const model = (graph, sources) =>
    grow([...sources], graph, ([, row], a, b) =>
      Object.fromEntries(keys.map((key) => [key, row(a, b, key)]).filter(([, n]) => n != null)),
    );

  function driveUnlessRefused(graph, partitions) {
    try {
      return drive(build(graph), { partitions });
    } catch (error) {
      if (!/must take back old rows/.test(error.message)) throw error;
      fc.pre(false);
    }
  }

  test.each([1, 3])('has a plain model’s rows in its updates, lookups and groups, on %i partitions', (partitions) => {
    const graphs = fc.array(step, { minLength: 1, maxLength: 5 });
    const property = fc.property(graphs, fc.array(update, { minLength: 8, maxLength: 14 }), (graph, updates) => {
      const driver = driveUnlessRefused(graph, partitions);
      const sources = [{}, {}];
      for (const [source, key, value] of updates) {
        driver.pipe(`in${source}`, { key, value });
        if (value === null) delete sources[source][key];
        else sources[source][key] = value;
        const rows = Object.entries(model(graph, sources));
        expect(driver.rows('updates')).toBe(rows.map((row) => row.join('=')).join(' '));
        expect(driver.send('ask', 'a=0 b=0 c=0')).toBe(rows.map(([key, n]) => `${key}=${n}@0`).join(' '));
        expect(driver.store('sum').get('all') ?? 0).toBe(rows.reduce((sum, [, n]) => sum + n + 1, 0));
      }
    });
    fc.assert(property, { ...seeded, numRuns: 60 });
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drive, driveOpen, pair, seeded } from './transcript.ts';

const versioned = (app) => app.table('in', { history: 10 });

test('a store answers as of a time, and before its history knows only the latest version', () => {
  const driver = drive(versioned);
  driver.send('in', 'b=1@1 a=1@5 a=2@12 a=_@14 a=4@20 a=3@16 a=0@9');
  const store = driver.store('in');
  expect([9, 10, 12, 14, 16, 20, undefined].map((asOf) => store.get('a', { asOf }))).toEqual([
    undefined,
    1,
    2,
    undefined,
    3,
    4,
    4,
  ]);
  expect([store.get('b', { asOf: 2 }), store.late]).toEqual([1, 1]);
});

test('its stream has every version, and tables downstream only the latest', () => {
  const driver = drive((app) => {
    const table = versioned(app);
    table.toStream().to('out');
    table.groupBy((value) => value).count({ store: 'counts' });
    table.leftJoin(app.table('others'), pair, { store: 'joined' });
  });
  expect(driver.send('in', 'a=x@5 a=y@9 a=z@7 a=_@8')).toBe('a=x@5 a=y@9 a=z@7 a=_@8');
  expect([driver.rows('counts'), driver.rows('joined')]).toEqual(['x=0 y=1', 'a=y+_']);
});

test.each([
  ['a mapper with no store keeps the versions', (table) => table.mapValues(String), 'a=q+x@6'],
  ['a store of its own has only the latest', (table) => table.mapValues(String, { name: 'own' }), 'a=q+y@6'],
  ['a join has only the latest', (table, app) => table.leftJoin(app.table('others'), String), 'a=q+y@6'],
])('%s', (_, derive, result) => {
  const driver = drive((app) =>
    app
      .stream('ask')
      .join(derive(versioned(app), app), pair)
      .to('out'),
  );
  driver.send('in', 'a=x@5 a=y@9');
  expect(driver.send('ask', 'a=q@6')).toBe(result);
});

test('it agrees with a list of all versions, and keeps only those that can still answer', () => {
  const update = fc.tuple(fc.constantFrom('a', 'b'), fc.option(fc.nat(9), { freq: 3 }), fc.nat(14));
  const property = fc.property(fc.array(update, { minLength: 10, maxLength: 30 }), (updates) => {
    const driver = driveOpen(versioned);
    const versions = { a: [], b: [] };
    let time = 0;
    for (const [at, [key, value, lead]] of updates.entries()) {
      const timestamp = at + lead;
      driver.pipe('in', { key, value, timestamp });
      time = Math.max(time, timestamp);
      if (timestamp >= time - 10) versions[key][timestamp] = value;
      for (let asOf = Math.max(time - 10, 0); asOf <= time; asOf++) {
        const expected = versions[key].slice(0, asOf + 1).findLast((value) => value !== undefined);
        expect(driver.store('in').get(key, { asOf })).toBe(expected ?? undefined);
      }
    }
    driver.send('in', 'c=1@100');
    // Just the timer of that last version is left.
    expect(driver.storeKeys().filter(({ store }) => store === 'in-history')).toHaveLength(1);
  });
  fc.assert(property, seeded);
});

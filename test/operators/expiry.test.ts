import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drive, driveOpen, failing, pair, seeded } from './transcript.ts';

const table = (expiry, options) =>
  drive((app) => app.table('in', { store: 'rows', expiry }).toStream().to('out'), options);

test('a row expires a fixed time after its last update', () => {
  const driver = table({ after: 10 });
  driver.send('in', 'a=1@0 b=1@1 c=1@2 a=2@5 c=_@6');
  expect([driver.send('in', 'd=1@10'), driver.wait('1d')]).toEqual(['d=1@10', '']);
  expect(driver.send('in', 'd=2@15')).toBe('d=2@15 b=_@11 a=_@15');
  expect(driver.rows('rows')).toBe('d=2');
});

test('a row’s own time can move either way, or be never', () => {
  const driver = table({ at: (value) => (value === 'never' ? null : value) });
  driver.send('in', 'a=10 a=30 b=30 b=10 c=10 c=never');
  expect(driver.send('in', 'd=5@20')).toBe('d=5@20 d=_@5 b=_@10');
  expect(driver.rows('rows')).toBe('a=30 c=never');
});

test('by the wall clock, timestamps do not count, and a tombstone has its row’s', () => {
  const fixed = table({ after: '1s', by: 'wall-clock' }, { now: 5000 });
  fixed.send('in', 'a=1@7 b=1@9000');
  fixed.wait(500);
  fixed.send('in', 'b=2@8');
  expect([fixed.wait(499), fixed.wait(1), fixed.wait(500)]).toEqual(['', 'a=_@7', 'b=_@8']);
  const own = table({ at: (value) => value, by: 'wall-clock' }, { now: 5000 });
  expect([own.send('in', 'a=6000 b=4000'), own.wait(1000)]).toEqual(['a=6000@0 b=4000@0 b=_@0', 'a=_@0']);
});

test('an aggregate starts afresh after its tombstone, even if its own record moves the time', () => {
  const driver = drive((app) =>
    app
      .stream('in')
      .groupByKey()
      .count({ name: 'n', expiry: { after: 10 } })
      .toStream()
      .to('out'),
  );
  expect(driver.send('in', 'a=x@0 a=x@9 a=x@1 a=x@19')).toBe('a=1@0 a=2@9 a=3@9 a=_@19 a=1@19');
});

test.each(['event-time', 'wall-clock'])('by %s, tombstones reach groups and joins', (by) => {
  const driver = drive((app) => {
    const rows = app.table('in', { expiry: { after: 10, by } });
    const others = app.table('others');
    rows.groupBy((value) => value).count({ store: 'counts' });
    others.leftJoin(rows, pair, { store: 'joined' });
    others.join(rows, (value) => value, pair, { store: 'referring' });
  });
  const stores = () => ['counts', 'joined', 'referring'].map(driver.rows);
  driver.send('in', 'a=x');
  driver.send('others', 'a=a');
  expect(stores()).toEqual(['x=1', 'a=a+x', 'a=a+x']);
  driver.wait(10);
  driver.send('in', 'b=y@10');
  expect(stores()).toEqual(['x=0 y=1', 'a=a+_', '']);
});

test.each([
  ['itself', (rows) => rows],
  ['a mapper', (rows) => rows.mapValues((value) => value)],
  ['a join', (rows, app) => rows.leftJoin(app.table('others'), (value) => value)],
])('a stream does not meet a row that has expired by its own time, through %s', (_, derive) => {
  const driver = drive((app) =>
    app
      .stream('ask')
      .leftJoin(derive(app.table('in', { expiry: { after: 10 } }), app), pair)
      .to('out'),
  );
  driver.send('in', 'a=x@0');
  expect(driver.send('ask', 'a=q@9 a=q@10')).toBe('a=q+x@9 a=q+_@10');
});

test.each(['soon', 1.5, -1, Number.NaN, new Date(5)])('%s is no time to expire at', (time) => {
  const run = (onError) => drive((app) => app.table('in', { expiry: { at: () => time }, onError })).send('in', 'a=1');
  expect(run('dead-letter')).toBe('dead:INVALID_TIMESTAMP@0');
  expect(() => run('stop')).toThrow(failing('INVALID_TIMESTAMP', /expiry time is .* whole epoch milliseconds/));
});

test('a table has just the rows whose time has not come, and a timer for each', () => {
  const update = fc.tuple(fc.constantFrom(...'abcd'), fc.option(fc.nat(60)), fc.nat(40));
  const property = fc.property(fc.array(update, { size: 'medium', maxLength: 40 }), (updates) => {
    const driver = driveOpen((app) => {
      const rows = app.table('in', { expiry: { at: (value) => value } });
      rows.groupBy(() => 'all').count({ store: 'count' });
    });
    const rows = new Map();
    let time = 0;
    for (const [key, value, timestamp] of updates) {
      driver.pipe('in', { key, value, timestamp });
      time = Math.max(time, timestamp);
      rows.set(key, value);
      const live = [...rows].filter(([, at]) => at > time).sort();
      expect(driver.rows('in')).toBe(live.map((row) => row.join('=')).join(' '));
      expect(driver.store('count').get('all') ?? 0).toBe(live.length);
      expect(driver.storeKeys().filter(({ store }) => store === 'in-timers')).toHaveLength(2 * live.length);
    }
  });
  fc.assert(property, seeded);
});

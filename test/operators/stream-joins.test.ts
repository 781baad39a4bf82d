import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drive, pair, seeded } from './transcript.ts';

const window = { name: 'j', within: 5 };

test('a stream joined with itself pairs each record with itself once, and with others both ways', () => {
  const driver = drive((app) => {
    const source = app.stream('in');
    source.join(source, pair, window).to('out');
  });
  expect(driver.send('in', 'a=x@1 a=y@2 a=z@9')).toBe('a=x+x@1 a=y+x@2 a=x+y@2 a=y+y@2 a=z+z@9');
});

test('a record that waited comes out with its own headers', () => {
  const driver = drive((app) => {
    const source = app.stream('in');
    source.leftJoin(app.stream('other'), pair, window).to('unmatched');
    source.leftJoin(app.table('rows', { history: 5 }), pair, { grace: 5 }).to('delayed');
  });
  driver.pipe(
    'in',
    ...[0, 10].map((timestamp) => ({ key: 'a', value: 1, timestamp, headers: { at: `${timestamp}` } })),
  );
  expect(driver.read().map(({ topic, headers }) => `${topic} ${headers.at}`)).toEqual(['unmatched 0', 'delayed 0']);
});

test('a join keeps its time apart from that of a store with its name', () => {
  const driver = drive((app) =>
    app
      .stream('left')
      .join(app.stream('right'), pair, { ...window, grace: 100 })
      .toTable({ store: 'j', history: 1 }),
  );
  driver.send('left', 'b=x@50 a=x@1');
  driver.send('right', 'a=y@2');
  expect(driver.rows('j')).toBe('a=x+y');
});

test('a global table is met from any partition, with no repartition', () => {
  const driver = drive(
    (app) =>
      app
        .stream('in')
        .leftJoin(app.globalTable('all'), (key) => key, pair)
        .to('out'),
    { partitions: 3 },
  );
  driver.send('all', 'x=1 y=2');
  expect(driver.send('in', 'a=x b=x _=y c=z')).toBe('a=x+1@0 b=x+1@0 _=y+2@0 c=z+_@0');
});

test('within its grace, an outer join of re-keyed streams gives every pair and every loner once', () => {
  const record = fc.tuple(fc.constantFrom('left', 'right'), fc.constantFrom(...'abcd'), fc.nat(3));
  const property = fc.property(fc.array(record, { minLength: 10, maxLength: 20 }), (steps) => {
    const options = { name: 'j', before: 2, after: 6, grace: 5, idleClose: 100 };
    const driver = drive(
      (app) => {
        const [left, right] = ['left', 'right'].map((topic) => app.stream(topic).selectKey((value) => value[0]));
        left.outerJoin(right, pair, options).to('out');
      },
      { partitions: 3 },
    );
    let timestamp = 0;
    const all = steps.map(([topic, key, pause], at) => {
      timestamp += pause;
      driver.pipe(topic, { key: `k${at}`, value: key + at, timestamp });
      return { topic, key, value: key + at, timestamp };
    });
    driver.advanceWallClock(100);
    const [lefts, rights] = ['left', 'right'].map((side) => all.filter(({ topic }) => topic === side));
    const meet = (l, r) => l.key === r.key && r.timestamp >= l.timestamp - 2 && r.timestamp <= l.timestamp + 6;
    const expected = [
      ...lefts.flatMap((l) => rights.filter((r) => meet(l, r)).map((r) => pair(l.value, r.value))),
      ...lefts.filter((l) => !rights.some((r) => meet(l, r))).map((l) => pair(l.value, null)),
      ...rights.filter((r) => !lefts.some((l) => meet(l, r))).map((r) => pair(null, r.value)),
    ];
    expect(
      driver
        .read()
        .map(({ value }) => value)
        .sort(),
    ).toEqual(expected.sort());
  });
  fc.assert(property, { ...seeded, numRuns: 30 });
});

import { windows } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appWith, onNumbers, operators, traffic } from './stateful.ts';
import { drive, driveOpen, failing, pair, skipping } from './transcript.ts';

const fail = () => {
  throw new Error('no');
};
const wrongs = {
  throws: fail,
  'gives what cannot be written': () => fail,
  'gives a promise': () => Promise.reject(new Error('no')),
};

const records = traffic(40).map(([topic, key, value, timestamp]) => [topic, { key: `k${key}`, value, timestamp }]);
const lettersOf = (driver) => driver.read('app-dead-letters');

describe.each(Object.keys(wrongs))('a callback that %s', (how) => {
  // It fails after the operator has done all its work for the record, and far ahead of the others in time.
  const culprit = ['left', { key: 'k1', value: 13, timestamp: 500, headers: { culprit: 'yes' } }];
  const run = (name, options, input) => {
    const driver = driveOpen((app) => {
      const sources = new Map();
      const stream = (topic) => sources.set(topic, app.stream(topic)).get(topic);
      appWith(name, onNumbers)({ stream, windowStore: (...given) => app.windowStore(...given) });
      sources
        .get('left')
        .filter((_n, _key, record) => record.header('culprit'))
        .mapValues(wrongs[how])
        .toTable({ name: 'wrong' });
    }, options);
    return [driver, () => driver.pipeTogether(input)];
  };
  const outcomeOf = (name, input) => {
    const [driver, pipe] = run(name, {}, input);
    pipe();
    return driver.outcome();
  };
  const left = records.filter(([topic]) => topic === 'left');
  const withCulprit = [...left.slice(0, 12), culprit, ...left.slice(12)];

  test.each(operators)('%s: its record is skipped without a trace, or the task stops just before it', (name) => {
    const [skipper, skip] = run(name, skipping, withCulprit);
    skip();
    expect(lettersOf(skipper)).toMatchObject([{ headers: { culprit: 'yes' } }]);
    expect(skipper.outcome()).toEqual(outcomeOf(name, left));

    const [stopper, stop] = run(name, {}, withCulprit);
    expect(stop).toThrow(/^stopped at left:0:12: /);
    // A stopped task does not read what it has sent itself.
    if (name !== 'foreign-key join') expect(stopper.outcome()).toEqual(outcomeOf(name, left.slice(0, 12)));
  });
});

describe.each(['throws', 'gives what cannot be written'])('a callback that %s at what time releases', (how) => {
  const releasing = operators.filter((name) => /close|suppress|grace|stream join|expiring table|table join/.test(name));
  const isBad = (value, key, { topic }) => topic === null && (key.key ?? key) === 'k1' && value % 2 === 0;
  const run = (name, after, options) => {
    const driver = driveOpen(appWith(name, onNumbers, after), options);
    return [driver, () => driver.pipeTogether(records)];
  };
  const spoiling = (stream) => {
    stream.filter(isBad).mapValues(wrongs[how]).toTable({ name: 'wrong' });
    return stream;
  };

  test.each(releasing)('%s: each such release is a dead letter, or stops the task', (name) => {
    let bad = 0;
    const [clean, pipe] = run(name, (stream) => stream.filterNot((...record) => isBad(...record) && ++bad));
    pipe();
    const [skipper, skip] = run(name, spoiling, skipping);
    skip();
    const expected = clean.outcome();
    expect(bad).toBeGreaterThan(0);
    expect(lettersOf(skipper)).toHaveLength(bad);
    expect(skipper.outcome()).toEqual(expected);

    const [stopper, stop] = run(name, spoiling);
    expect(stop).toThrow(/^stopped at what .* released on partition 0: /);
    const { outputs } = stopper.outcome();
    expect(outputs).toEqual(expected.outputs.slice(0, outputs.length));
  });
});

test('an adder that fails in a record’s second window leaves nothing in its first', () => {
  const add = (all, value) => (all.length > 1 && value === 'x' ? fail() : [...all, value]);
  const kind = windows.hopping({ size: 10, advance: 5, grace: 20 });
  const driver = drive(
    (app) =>
      app
        .stream('in')
        .groupByKey()
        .windowedBy(kind)
        .aggregate({ store: 's', initial: () => [], add }),
    skipping,
  );
  expect(driver.send('in', 'a=1@10 a=2@11 a=x@9')).toBe('dead:CALLBACK_FAILED@9');
  expect(driver.rows('s')).toBe('a[5,15]=[1,2] a[10,20]=[1,2]');
});

test('a merger that fails leaves both sessions, and their final results', () => {
  const options = { store: 's', initial: () => 0, add: (_, n) => n, merge: fail, emit: 'close' };
  const driver = drive(
    (app) =>
      app
        .stream('in')
        .groupByKey()
        .windowedBy(windows.session({ gap: 5, grace: 10 }))
        .aggregate(options)
        .toStream()
        .to('out'),
    skipping,
  );
  expect(driver.send('in', 'a=1@0 a=2@10 a=3@5 b=1@50')).toBe('dead:CALLBACK_FAILED@5 a[0,0]=1@0 a[10,10]=2@10');
});

test('a record whose join failed has matched nothing', () => {
  const joiner = (left, right) => (right === 'bad' ? fail() : pair(left, right));
  const driver = drive(
    (app) => app.stream('left').leftJoin(app.stream('right'), joiner, { name: 'j', within: 5 }).to('out'),
    skipping,
  );
  driver.send('left', 'a=x@1');
  expect(driver.send('right', 'a=bad@2 b=y@20')).toBe('dead:CALLBACK_FAILED@2 a=x+_@1');
});

test('an adder that forgets its result is told so', () => {
  const driver = drive((app) =>
    app
      .stream('in')
      .groupByKey()
      .aggregate({ name: 's', initial: () => [], add() {} }),
  );
  expect(() => driver.send('in', 'a=1')).toThrow(failing('CALLBACK_FAILED', /returned nothing; return the aggregate/));
});

test('a held update that became a dead letter is not taken back later', () => {
  const driver = drive((app) => {
    const held = app.table('in').suppress({ for: 0 });
    held.groupBy((value) => (value === 'bad' ? fail() : value)).count({ store: 'counts' });
    app.stream('ask').join(held, pair).to('out');
  }, skipping);
  expect(driver.send('in', 'a=x@1 a=bad@2')).toBe('dead:CALLBACK_FAILED@2');
  expect(driver.send('ask', 'a=q')).toBe('a=q+x@0');
  expect([driver.send('in', 'a=y@3'), driver.rows('counts')]).toEqual(['', 'x=0 y=1']);
});

test('a release that fails does not put an idle close off', () => {
  const kind = windows.tumbling({ size: 10, idleClose: 100 });
  const driver = drive((app) => {
    const closed = app.stream('in').groupByKey().windowedBy(kind).count({ name: 's', emit: 'close' }).toStream();
    closed.peek((_, { key }) => key === 'a' && fail()).to('out');
  }, skipping);
  driver.send('in', 'a=x@1 b=x@2');
  expect(driver.wait(100)).toBe('dead:CALLBACK_FAILED@1 b[0,10]=1@2');
});

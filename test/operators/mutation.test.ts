import { codec, windows } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appWith, onNumbers, operators, traffic } from './stateful.ts';
import { drive, driveOpen } from './transcript.ts';

class Box {
  constructor(n) {
    this.n = n;
  }
}

const boxes = codec.custom({ encode: ({ n }) => `${n}`, decode: (bytes) => new Box(Number(Buffer.from(bytes))) });
const box = (n) => new Box(n);
const plain = (n) => ({ n });

/** Ways for a callback to give the result `n`, where `parts` are its arguments. */
const styles = {
  pure: (make) => (n) => make(n),
  'changes and returns its first value': (make) => (n, parts) => reusing(n, parts, parts[0] ?? make(0)),
  'changes and returns its last value': (make) => (n, parts) =>
    reusing(n, parts, (parts[2] ? parts[1] : parts[0]) ?? make(0)),
};

function reusing(n, parts, result) {
  for (const part of parts) spoil(part);
  return Object.assign(result, { n });
}

function spoil(part) {
  if (part?.window) Object.assign(part.window, { start: 0, end: 0 });
  if (part) (part.key ?? part).n = -1;
}

function callsOf(style, make) {
  const give = styles[style](make);
  const spoils = style !== 'pure';
  const giving =
    (call) =>
    (...parts) =>
      give(call(parts[0]?.n, parts[1]?.n), parts);
  // What a test does to a value shows downstream, as it does in a stream. What it does to a key must not.
  const judging = (call) => (value, key) => {
    if (spoils) spoil(key);
    return call(value.n);
  };
  return {
    initial: () => make(1),
    fold: giving(onNumbers.fold),
    join: giving(onNumbers.join),
    map: giving(onNumbers.map),
    test: judging(onNumbers.test),
    keyOf: judging((n) => make(n % 3)),
    timeOf: judging(onNumbers.timeOf),
  };
}

function run(name, style, make, kind) {
  // The last step gets what the operator emits, and may do with it as it likes.
  const after = (stream) => {
    const results = stream.filter(() => true);
    if (style !== 'pure') stream.foreach((value, key) => [value, key].map(spoil));
    return results;
  };
  const driver = driveOpen(appWith(name, callsOf(style, make), after), { key: kind, value: kind });
  driver.pipeTogether(
    traffic(40).map(([topic, key, n, timestamp]) => [topic, { key: make(key), value: make(n), timestamp }]),
  );
  return driver.outcome();
}

describe.each([
  ['JSON', plain, codec.json()],
  ['classes', box, boxes],
])('with %s', (_, make, kind) => {
  test.each(operators)('%s: callbacks that change their arguments give the results of pure ones', (name) => {
    const [pure, ...others] = Object.keys(styles).map((style) => run(name, style, make, kind));
    expect(pure.outputs.length).toBeGreaterThan(5);
    for (const outcome of others) expect(outcome).toEqual(pure);
  });
});

test('an adder may give every key the same object', () => {
  const shared = { n: 0 };
  const add = (total, value) => Object.assign(shared, { n: total.n + value.n });
  const driver = driveOpen((app) =>
    app
      .stream('in')
      .groupByKey()
      .aggregate({ store: 's', initial: () => plain(0), add }),
  );
  driver.pipeTogether([...'aba'].map((key, at) => ['in', { key, value: plain(10 ** at) }]));
  expect(driver.rows('s')).toBe('a={"n":101} b={"n":10}');
});

test('an adder may start again from a constant, which stays as it is', () => {
  const empty = { items: [] };
  const add = (total, item) => (item === 'reset' ? { ...empty } : total.items.push(item) && total);
  const driver = drive((app) =>
    app
      .stream('in')
      .groupByKey()
      .aggregate({ store: 's', initial: () => empty, add }),
  );
  driver.send('in', 'a=reset a=x b=y');
  expect([driver.rows('s'), empty]).toEqual(['a={"items":["x"]} b={"items":["y"]}', { items: [] }]);
});

test('what a new aggregate has taken over from the old one is not copied', () => {
  const seen = new Set();
  const add = (total) => seen.add(total.large) && { ...total, n: total.n + 1 };
  const initial = () => ({ n: 0, large: [] });
  drive((app) => app.stream('in').groupByKey().aggregate({ name: 's', initial, add })).send('in', 'a=1 a=1 a=1');
  expect(seen.size).toBe(1);
});

test('no step that keeps a record’s key can change it', () => {
  const spoiling = (result) => (_value, key) => {
    spoil(key);
    return result;
  };
  const driver = drive(
    (app) =>
      app
        .stream('in')
        .filter(spoiling(true))
        .peek(spoiling())
        .mapValues(spoiling(1))
        .flatMapValues(spoiling([1]))
        .setHeaders(spoiling({}))
        .leftJoin(app.globalTable('all'), spoiling(null), (value, _, key) => spoiling(value)(value, key))
        .split({ none: spoiling(false) })
        .rest.to(spoiling('out'), { partition: spoiling() }),
    { key: boxes },
  );
  driver.pipe('in', { key: box(7), value: 1 });
  expect(driver.lines()).toBe('{"n":7}=1@0');
});

test('what the callback of an expiry does to a row is not stored', () => {
  const driver = drive((app) => app.table('in', { expiry: { at: (value) => value.n++ } }));
  driver.pipe('in', { key: 'a', value: plain(5) });
  expect(driver.rows('in')).toBe('a={"n":5}');
});

test.each([windows.hopping({ size: 4, advance: 2 }), windows.sliding({ size: 4 })])(
  'windows copy a class by the codec that groupByKey was given, case %#',
  (kind) => {
    const driver = drive((app) =>
      app
        .stream('in')
        .mapValues(box)
        .groupByKey({ value: boxes })
        .windowedBy(kind)
        .aggregate({ store: 's', initial: () => 0, add: (_, value) => value.n++ }),
    );
    driver.send('in', 'a=7@10 a=7@11');
    expect(
      new Set(
        driver
          .store('s')
          .scan()
          .map(({ value }) => value),
      ),
    ).toEqual(new Set([7]));
  },
);

import { codec } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appWith, onNumbers, operators, traffic } from './stateful.ts';
import { driveOpen } from './transcript.ts';

const lmdbKeyBytesMax = 4026;
const custom = codec.custom({
  encode: (key) => key.join('\0'),
  decode: (bytes) => Buffer.from(bytes).toString().split('\0'),
});

// Three keys of each kind in ascending order, chosen to start like each other or like a layout's separators.
const kinds = {
  text: [codec.string(), ['', '\0\0', 'é😀']],
  bytes: [codec.bytes(), [[0], [0, 0], [0, 1, 255]].map((bytes) => Uint8Array.from(bytes))],
  int64: [codec.int64(), [-(2n ** 63n), 0n, 2n ** 63n - 1n]],
  JSON: [codec.json(), [['a'], ['a', 0], ['a', { b: '\0' }]]],
  custom: [custom, [['a'], ['a', ''], ['a', '', 'b']]],
  longest: [codec.string(), [...'abÿ'].map((last) => last.padStart(last === 'ÿ' ? 3999 : 4000, 'k'))],
};

/** The outcome with each key replaced by its index. */
function run(name, key, keys, partitions = 1) {
  const driver = driveOpen(appWith(name, { ...onNumbers, keyOf: (n) => keys[n % 3] }), { key, partitions });
  for (const [topic, at, value, timestamp] of traffic(25)) driver.pipe(topic, { key: keys[at], value, timestamp });
  const indexOf = (found) => keys.findIndex((known) => key.toText(known) === key.toText(found));
  const indexed = (row) => ({
    ...row,
    key: row.key?.window ? { ...row.key, key: indexOf(row.key.key) } : indexOf(row.key),
  });
  const { outputs, rows } = driver.outcome();
  const longest = Math.max(...driver.storeKeys().map(({ key }) => key.length));
  expect(longest).toBeLessThanOrEqual(lmdbKeyBytesMax);
  return { outputs: outputs.map(indexed), rows: rows.map(indexed), dead: driver.read('app-dead-letters').length };
}

describe.each(operators)('%s', (name) => {
  // An id, or a second key, shares the limit with the key.
  const fitting = Object.keys(kinds).filter((kind) => kind !== 'longest' || !/distinct|foreign/.test(name));

  test('every kind of key gives the results of plain text', () => {
    const expected = run(name, codec.string(), [...'abc']);
    expect(expected.outputs.length).toBeGreaterThan(3);
    for (const kind of fitting) expect(run(name, ...kinds[kind]), kind).toEqual(expected);
  });

  test('a key that is too long is a dead letter at its source, and leaves nothing', () => {
    const driver = driveOpen(appWith(name, onNumbers));
    driver.pipe('left', { key: 'k'.repeat(4001), value: 1 });
    const headers = { 'stillwell.code': 'KEY_TOO_LONG', 'stillwell.topic': 'left' };
    expect(driver.read()).toMatchObject([{ headers }]);
    expect(driver.storeKeys()).toEqual([]);
  });
});

test('distinct takes the longest key', () => {
  const driver = driveOpen((app) => app.stream('in').distinct({ name: 's', within: 5 }).to('out'));
  const record = { key: 'k'.repeat(4000), value: 1 };
  driver.pipe('in', record, record);
  expect(driver.read()).toMatchObject([{ topic: 'out' }]);
});

test('JSON keys that are spelt differently are one key', () => {
  const driver = driveOpen(
    (app) =>
      app
        .stream('in')
        .groupBy((value) => value, { key: codec.json() })
        .count({ store: 's' }),
    { partitions: 5 },
  );
  driver.pipe('in', { key: 'k', value: { a: 1, b: 2 } }, { key: 'k', value: { b: 2, a: 1 } });
  expect(driver.rows('s')).toBe('{"a":1,"b":2}=2');
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { overlay } from '../../src/state/overlay.ts';
import { keyAfterPrefix } from '../../src/state/row-source.ts';
import { SortedMap } from '../../src/state/sorted-map.ts';
import { everything, keyRange, storeKey, within } from './ranges.ts';

const entries = fc.array(fc.tuple(storeKey, fc.nat()), { maxLength: 30 });

test('a sorted map agrees with a plain one as writes and ranges take turns', () => {
  const property = fc.property(fc.array(fc.tuple(entries, keyRange)), (rounds) => {
    const [map, model] = [new SortedMap(), new Map()];
    for (const [writes, range] of rounds) {
      for (const [key, item] of writes) for (const target of [map, model]) target.set(key, item);
      expect([...map.range(range)]).toEqual(within(model, range));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a large sorted map starts a range rightly at every key, as it grows', () => {
  const [map, model] = [new SortedMap(), new Map()];
  for (let round = 0; round < 3; round++) {
    for (let n = 1100 * round; n < 1100 * (round + 1); n++) {
      for (const target of [map, model]) target.set(String((n * 7919) % 10_007), n);
    }
    const sorted = within(model, everything);
    expect([...map.range(everything)]).toEqual(sorted);
    expect([...map.range({ ...everything, reverse: true })]).toEqual(sorted.toReversed());
    const firstOf = (range) => map.range({ ...everything, ...range }).next().value;
    expect(sorted.map(([from]) => firstOf({ from }))).toEqual(sorted);
    expect(sorted.map(([below]) => firstOf({ below, reverse: true }))).toEqual([undefined, ...sorted.slice(0, -1)]);
  }
});

test('an overlay is the union in order, where the newer side wins', () => {
  const property = fc.property(entries, entries, keyRange, (newer, older, range) => {
    const merged = overlay(within(new Map(newer), range), within(new Map(older), range), range.reverse);
    expect([...merged]).toEqual(within(new Map([...older, ...newer]), range));
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('an overlay that is abandoned closes the older side', () => {
  const older = (function* () {
    yield* [['b'], ['c']];
  })();
  const [first] = overlay([['a']], older, false);
  expect(first).toEqual(['a']);
  expect(older.next().done).toBe(true);
});

test('the range of a prefix holds exactly the keys that start with it', () => {
  const property = fc.property(storeKey, storeKey, (prefix, key) => {
    const below = keyAfterPrefix(prefix);
    expect(key >= prefix && (below === null || key < below)).toBe(key.startsWith(prefix));
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});

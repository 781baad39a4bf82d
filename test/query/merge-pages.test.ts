import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { formatCursor, parseCursor } from '../../src/query/cursor.ts';
import { beyond, mergePages } from '../../src/query/merge-pages.ts';
import { everything, keyRange, storeKey, within } from '../state/ranges.ts';

const page = (range, limit, past?) => ({ partitions: 4, range, limit, past });

/** Answers from `[key, partition]` pairs. An owner may stop short of `rowsMax`, as it does at its byte limit. */
function owners(homes, { cutAt = Number.POSITIVE_INFINITY, value = '' } = {}) {
  return async (partition, { range, rowsMax }) => {
    const own = within(new Map([...homes].filter(([, home]) => home === partition)), range);
    const rows = own.slice(0, Math.min(rowsMax, cutAt)).map(([key]) => [key, value, 0]);
    return { rows, more: rows.length < own.length, stale: false };
  };
}
const spread = (count) => new Map(Array.from({ length: count }, (_, n) => [String(10_000 + n), n % 4]));

test('pages joined by cursors give each row once, by key and partition, and only the last is short', async () => {
  const homes = fc.array(fc.tuple(storeKey, fc.constantFrom(0, 0, 0, 0, 1, 3)), { maxLength: 200, size: 'max' });
  const size = fc.integer({ min: 1, max: 40 });
  const property = fc.asyncProperty(homes, keyRange, size, size, async (pairs, whole, limit, cutAt) => {
    const expected = within(new Map(pairs), whole).flatMap(([key]) =>
      (whole.reverse ? [3, 1, 0] : [0, 1, 3])
        .filter((partition) => pairs.some((pair) => pair[0] === key && pair[1] === partition))
        .map((partition) => [key, partition]),
    );
    for (let past: unknown; ; ) {
      const { rows, next } = await mergePages(page(whole, limit, past), owners(pairs, { cutAt }));
      expect(rows.map(({ row, partition }) => [row[0], partition])).toEqual(expected.splice(0, limit));
      expect(next !== undefined).toBe(expected.length > 0);
      if (next === undefined) return;
      past = next;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a cursor from a wider scan never widens the range', () => {
  const property = fc.property(keyRange, storeKey, storeKey, (range, cursor, key) => {
    const holds = (bounds) => within([[key]], bounds).length === 1;
    expect(holds(beyond(range, cursor))).toBe(holds(range) && (range.reverse ? key < cursor : key > cursor));
  });
  fc.assert(property, { seed: 2, numRuns: 2000 });
});

test('a page of large values ends early, and says that there is more', async () => {
  const value = 'x'.repeat(limits.scanBytesMax / 2);
  const { rows, next } = await mergePages(page(everything, 100), owners(spread(20), { value }));
  expect([rows.length, next]).toEqual([3, { key: '10002', partition: 2 }]);
});

test('one stale partition makes the page stale, and one that fails makes it fail', async () => {
  const ask = owners(spread(8));
  const oneStale = async (partition, asked) => ({ ...(await ask(partition, asked)), stale: partition === 1 });
  expect(await mergePages(page(everything, 100), oneStale)).toMatchObject({ stale: true });
  const oneDown = (partition, asked) => (partition === 3 ? Promise.reject(new Error('down')) : ask(partition, asked));
  await expect(mergePages(page(everything, 1), oneDown)).rejects.toThrow('down');
});

test('a cursor is safe in a URL, and is refused when changed or taken to another scan', () => {
  const key = '\xff'.repeat(limits.keyBytesMax);
  const cursor = formatCursor('a false', key);
  expect(cursor).toMatch(/^[\w-]+$/);
  expect(parseCursor('a false', cursor)).toBe(key);
  const refusal = expect.objectContaining({ code: 'BAD_REQUEST' });
  for (const scope of ['a true', 'b false']) expect(() => parseCursor(scope, cursor)).toThrow(refusal);
  for (const changed of ['', 'x', cursor.slice(0, -4), `${cursor}=`, ` ${cursor}`, cursor.toLowerCase()]) {
    expect(() => parseCursor('a false', changed)).toThrow(refusal);
  }
});

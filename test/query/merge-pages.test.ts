import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { formatCursor, parseCursor } from '../../src/query/cursor.ts';
import { beyond, mergePages } from '../../src/query/merge-pages.ts';
import { everything, keyRange, storeKey, within } from '../state/ranges.ts';

const partitions = [0, 1, 2, 3];

/** Answers from a Map of each key's partition. An owner may stop short of `rowsMax`, as it does at its byte limit. */
function owners(homes, { cutAt = Number.POSITIVE_INFINITY, value = '' } = {}) {
  return async (partition, { range, rowsMax }) => {
    const own = within(homes, range).filter(([, home]) => home === partition);
    const rows = own.slice(0, Math.min(rowsMax, cutAt)).map(([key]) => [key, value, 0]);
    return { rows, more: rows.length < own.length, stale: false };
  };
}
const spread = (count) => new Map(Array.from({ length: count }, (_, n) => [String(10_000 + n), n % 4]));

test('pages joined by cursors give each row once, in order, and only the last is short', async () => {
  const homes = fc.array(fc.tuple(storeKey, fc.constantFrom(0, 0, 0, 0, 1, 3)), { maxLength: 200, size: 'max' });
  const size = fc.integer({ min: 1, max: 40 });
  const property = fc.asyncProperty(homes, keyRange, size, size, async (pairs, whole, limit, cutAt) => {
    const expected = within(new Map(pairs), whole).map(([key]) => key);
    for (let range = whole; ; ) {
      const { rows, more } = await mergePages(partitions, range, limit, owners(new Map(pairs), { cutAt }));
      expect(rows.map(([key]) => key)).toEqual(expected.splice(0, limit));
      expect(more).toBe(expected.length > 0);
      if (!more) return;
      range = beyond(whole, parseCursor('scope', formatCursor('scope', rows.at(-1)[0])));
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
  const { rows, more } = await mergePages(partitions, everything, 100, owners(spread(20), { value }));
  expect([rows.length, more]).toEqual([3, true]);
});

test('one stale partition makes the page stale, and one that fails makes it fail', async () => {
  const ask = owners(spread(8));
  const oneStale = async (partition, page) => ({ ...(await ask(partition, page)), stale: partition === 1 });
  expect(await mergePages(partitions, everything, 100, oneStale)).toMatchObject({ stale: true });
  const oneDown = (partition, page) => (partition === 3 ? Promise.reject(new Error('down')) : ask(partition, page));
  await expect(mergePages(partitions, everything, 1, oneDown)).rejects.toThrow('down');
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

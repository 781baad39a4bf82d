import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPosition, parsePosition } from '../../src/model/position.ts';

const offsets = fc.array(
  fc.record({ topic: fc.stringMatching(/^[\w.-]{1,20}$/), partition: fc.nat(10_000), offset: fc.nat(1e14) }),
);

test('a position is safe in a URL, and gives its offsets back', () => {
  const property = fc.property(offsets, (given) => {
    const position = formatPosition('log-1', given);
    expect(encodeURIComponent(position)).toBe(position);
    expect(parsePosition('log-1', position)).toEqual(given);
  });
  fc.assert(property, { seed: 3 });
});

test("a record's own place means the offset after it", () => {
  expect(parsePosition('log-1', 'a.b:2:7')).toEqual([{ topic: 'a.b', partition: 2, offset: 8 }]);
});

test.each([formatPosition('log-2', []), '', 'a', 'a:b:c', 'a:1:-1', '%%%'])('%j is refused', (text) => {
  expect(() => parsePosition('log-1', text)).toThrow(expect.objectContaining({ code: 'BAD_REQUEST' }));
});

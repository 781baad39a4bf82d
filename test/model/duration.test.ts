import { expect, test } from 'vitest';
import { durationMs } from '../../src/model/duration.ts';

test.each([
  [0, 0],
  [250, 250],
  ['250', 250],
  ['250ms', 250],
  ['1.5s', 1500],
  ['5m', 300_000],
  ['1h', 3_600_000],
  ['7d', 604_800_000],
])('%j is %i ms', (duration, ms) => {
  expect(durationMs(duration, 'size', 'INVALID_APP')).toBe(ms);
});

test.each(['', '5 m', '5M', '1w', '-1s', -1, Number.NaN, Infinity, '999999999999d'])(
  '%j is refused by name',
  (duration) => {
    expect(() => durationMs(duration, 'size', 'INVALID_APP')).toThrow(
      expect.objectContaining({ code: 'INVALID_APP', message: expect.stringMatching(/^size is .* no duration/) }),
    );
  },
);

import { StillwellError } from './errors.ts';

/** The last millisecond of the year 9999. It leaves room to add durations and take differences exactly. */
export const timestampMax = 253_402_300_799_999;

export function checkTimestamp(timestamp: unknown, what = 'the timestamp'): number {
  if (Number.isInteger(timestamp) && (timestamp as number) >= 0 && (timestamp as number) <= timestampMax) {
    return timestamp as number;
  }
  const shown = typeof timestamp === 'number' ? timestamp : `of type ${typeof timestamp}`;
  throw new StillwellError(
    'INVALID_TIMESTAMP',
    `${what} is ${shown}; it must be whole epoch milliseconds, from 1970 to 9999`,
  );
}

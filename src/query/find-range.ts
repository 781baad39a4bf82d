import type { StoreKey } from '../model/codec.ts';
import { splitHead, timeAt, timeKey } from '../model/key-layout.ts';
import { type KeyRange, keyAfterPrefix } from '../state/row-source.ts';
import { type Committed, type Found, foundRow, sizeOf } from './committed.ts';
import type { FoundRow, RangeQuestion, Run, Starts } from './questions.ts';

/** A step costs far less than a seek, and most keys have few windows. */
const stepsBeforeSeek = 8;
/** Lookups and processing share the thread, so one answer passes over only so many rows. */
const skipsPerAnswerMax = 2048;

export function findRange(copy: Committed, question: RangeQuestion): Found {
  return { runs: [runOf(copy, question)], claimsAbsence: false };
}

function runOf(copy: Committed, { range, starts, rowsMax, bytesMax }: RangeQuestion): Run {
  const rows: FoundRow[] = [];
  let bytes = 0;
  let skipped = 0;
  for (let next: KeyRange | undefined = range; next !== undefined; ) {
    const entries = copy.rows.range(next);
    next = undefined;
    let steps = 0;
    for (const entry of entries) {
      const [key] = entry;
      if (starts === undefined || startsWithin(key, starts)) {
        if (rows.length >= rowsMax || bytes > bytesMax) return { rows, more: true, skipped };
        const row = foundRow(copy, entry);
        rows.push(row);
        bytes += sizeOf(row);
        steps = 0;
      } else if (++skipped >= skipsPerAnswerMax) {
        return { rows, more: true, reached: key, skipped };
      } else if (++steps >= stepsBeforeSeek) {
        next = pastGap(range, key, starts);
        break;
      }
    }
  }
  return { rows, more: false, skipped };
}

function startsWithin(row: StoreKey, { since, until }: Starts): boolean {
  const start = timeAt(row, splitHead(row)[1]);
  return start >= since && start < until;
}

/** What is left of a range after a window outside `starts`: this key's wanted windows if they lie ahead, or else the next key. */
function pastGap(range: KeyRange, row: StoreKey, { since, until }: Starts): KeyRange {
  const head = row.slice(0, splitHead(row)[1]);
  const start = timeAt(row, head.length);
  if (range.reverse) return { ...range, below: start >= until ? head + timeKey(until) : head };
  return { ...range, from: start < since ? head + timeKey(since) : (keyAfterPrefix(head) as StoreKey) };
}

import type { StoreKey } from '../model/codec.ts';
import { splitHead, timeAt, timeKey } from '../model/key-layout.ts';
import type { Row } from '../model/record.ts';
import { type IndexSpec, indexRegister, indexStates, type StoreSpec } from '../plan/stores.ts';
import { type IndexEntries, rowKeyAt } from '../state/index-layout.ts';
import { type KeyRange, keyAfterPrefix } from '../state/row-source.ts';
import { type Committed, type Found, foundRow, sizeOf } from './committed.ts';
import type { FoundRow, Question, RangeQuestion, Run, Starts } from './questions.ts';

/** A step costs far less than a seek, and most keys have few windows. */
const stepsBeforeSeek = 8;
/** Lookups and processing share the thread, so one answer passes over only so many rows. */
const skipsPerAnswerMax = 2048;

export function indexAsked(store: StoreSpec, question: Question): IndexSpec | undefined {
  if (question.kind !== 'range' || question.index === undefined) return undefined;
  return store.indexes?.find((index) => indexRegister(store, index) === question.index);
}

export function isIndexReady(store: StoreSpec, index: IndexSpec, registers: Committed['registers']): boolean {
  return registers.get(indexRegister(store, index)) === indexStates.ready;
}

/** With `entries`, it goes through those, and gives each one's row under the entry's key. */
export function findRange(copy: Committed, question: RangeQuestion, entries?: IndexEntries): Found {
  return { runs: [runOf(copy, question, entries)], claimsAbsence: false };
}

function runOf(copy: Committed, { range, starts, rowsMax, bytesMax }: RangeQuestion, entries?: IndexEntries): Run {
  const rows: FoundRow[] = [];
  let bytes = 0;
  let skipped = 0;
  for (let next: KeyRange | undefined = range; next !== undefined; ) {
    const items = (entries ?? copy.rows).range(next);
    next = undefined;
    let steps = 0;
    for (const [key, item] of items) {
      const rowAt = entries ? rowKeyAt(key) : 0;
      const isWanted = starts === undefined || startsWithin(key, rowAt, starts);
      const stored = isWanted && (entries ? copy.rows.get(key.slice(rowAt)) : (item as Row));
      if (stored) {
        if (rows.length >= rowsMax || bytes > bytesMax) return { rows, more: true, skipped };
        const row = foundRow(copy, [key, stored]);
        rows.push(row);
        bytes += sizeOf(row);
        steps = 0;
      } else if (++skipped >= skipsPerAnswerMax) {
        return { rows, more: true, reached: key, skipped };
      } else if (!isWanted && ++steps >= stepsBeforeSeek) {
        next = pastGap(range, key, rowAt, starts);
        break;
      }
    }
  }
  return { rows, more: false, skipped };
}

function startsWithin(key: StoreKey, rowAt: number, { since, until }: Starts): boolean {
  const start = timeAt(key, splitHead(key, rowAt)[1]);
  return start >= since && start < until;
}

/** What is left of a range after a window outside `starts`: this key's wanted windows if they lie ahead, or else the next key. */
function pastGap(range: KeyRange, key: StoreKey, rowAt: number, { since, until }: Starts): KeyRange {
  const head = key.slice(0, splitHead(key, rowAt)[1]);
  const start = timeAt(key, head.length);
  if (range.reverse) return { ...range, below: start >= until ? head + timeKey(until) : head };
  return { ...range, from: start < since ? head + timeKey(since) : (keyAfterPrefix(head) as StoreKey) };
}

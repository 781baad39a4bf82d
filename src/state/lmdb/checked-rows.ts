import type { Database } from 'lmdb';
import { hashOfText, isIntact } from '../../disk/checksum.ts';
import { Damage } from '../../disk/page-file.ts';
import type { StoreKey } from '../../model/codec.ts';
import type { Entry, KeyRange } from '../row-source.ts';
import { afterAllKeys } from './row-format.ts';

// A changed key sends a search astray, but the search then ends right beside that key. So what lies between two sound
// neighbours is truly absent, and each read below looks one row past both of its ends.

export type Rows = Database<Buffer, StoreKey | typeof afterAllKeys>;

/** The result may be lmdb-js's shared buffer. */
export function checkedGet(rows: Rows, key: StoreKey, keyHash: number): Buffer | undefined {
  const stored = rows.getBinaryFast(key);
  if (stored !== undefined) return checked(keyHash, stored);
  checkNext(rows, key, false);
  checkNext(rows, key, true);
  return undefined;
}

export function* checkedRange(rows: Rows, { from, below, reverse }: KeyRange): Generator<Entry<Buffer>> {
  const start = reverse ? below : from;
  if (start !== null && start !== '') checkNext(rows, start, !reverse);
  for (const { key, value } of rows.getRange({ start: start ?? afterAllKeys, reverse, ...toTheEnd(reverse) })) {
    const found = key as StoreKey;
    checked(hashOfText(found), value);
    if (start !== null) checkSide(found, start, reverse);
    if (reverse ? found < from : below !== null && found >= below) return;
    if (found !== below) yield [found, value];
  }
}

/** Left to itself, lmdb-js ends a reverse range at a key of its own. */
const toTheEnd = (reverse: boolean) => (reverse ? { end: undefined } : undefined);

function checkNext(rows: Rows, start: StoreKey, reverse: boolean): void {
  const [next] = rows.getRange({ start, reverse, ...toTheEnd(reverse) });
  if (next === undefined) return;
  checked(hashOfText(next.key as StoreKey), next.value);
  checkSide(next.key as StoreKey, start, reverse);
}

function checkSide(key: StoreKey, start: StoreKey, reverse: boolean): void {
  if (reverse ? key > start : key < start) throw new Damage('its keys are out of order');
}

function checked(keyHash: number, stored: Buffer): Buffer {
  if (isIntact(keyHash, stored, 0, stored.length)) return stored;
  throw new Damage('a row has changed');
}

import type { StoreKey } from '../model/codec.ts';
import { escapeKey, headOf, splitHead } from '../model/key-layout.ts';
import { limits } from '../model/limits.ts';
import type { Entry, KeyRange } from './row-source.ts';

// An index's store has an empty row for each entry, ordered by index key and then by row key. For each indexed row it
// also lists that row's entries, so that they can be removed whatever the app's callback makes of the row by then.

export interface IndexEntries {
  range(range: KeyRange): Iterable<Entry<unknown>>;
}

const entryTag = 'e';
const listTag = 'l';

/** Where a build has got to, and where it ends. */
export const cursorKey: StoreKey = 'c';

export function entryKey(indexKey: StoreKey, rowKey: StoreKey): StoreKey {
  return entryTag + headOf(indexKey) + rowKey;
}

export function fitsEntry(indexKey: StoreKey, rowKey: StoreKey): boolean {
  return escapeKey(indexKey).length + rowKey.length <= limits.keyBytesMax;
}

export function splitEntry(entry: StoreKey): [indexKey: StoreKey, rowKey: StoreKey] {
  const [indexKey, restAt] = splitHead(entry, entryTag.length);
  return [indexKey, entry.slice(restAt)];
}

/** Where the row's key begins in an entry. */
export function rowKeyAt(entry: StoreKey): number {
  return splitHead(entry, entryTag.length)[1];
}

/** The entries within a range of index keys' heads, as `rangeOfKeys` gives it for a windowed store. */
export function rangeOfEntries(heads: KeyRange): KeyRange {
  return tagged(entryTag, heads);
}

export function listKey(rowKey: StoreKey): StoreKey {
  return listTag + rowKey;
}

export function rangeOfLists(rowKeys: KeyRange): KeyRange {
  return tagged(listTag, rowKeys);
}

export function rowKeyOfList(list: StoreKey): StoreKey {
  return list.slice(listTag.length);
}

function tagged(tag: string, { from, below, reverse }: KeyRange): KeyRange {
  return {
    from: tag + from,
    below: below === null ? String.fromCharCode(tag.charCodeAt(0) + 1) : tag + below,
    reverse,
  };
}

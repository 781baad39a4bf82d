import type { StoreKey } from '../../model/codec.ts';
import type { Payload } from '../../model/payload.ts';
import type { IndexSpec, StoreSpec } from '../../plan/stores.ts';
import { entryKey, type IndexEntries } from '../../state/index-layout.ts';
import { SortedMap } from '../../state/sorted-map.ts';
import { asRecordError } from '../faults.ts';
import { indexKeysOf } from './index-keys.ts';

interface Kept {
  readonly index: IndexSpec;
  readonly entries: SortedMap<true>;
  /** Each row's entries. */
  readonly lists: Map<StoreKey, readonly StoreKey[]>;
}

/** A global table's indexes. No task commits them, so each instance derives them from its own copy. */
export class MemoryIndexes {
  readonly #store: StoreSpec;
  readonly #all: readonly Kept[];

  constructor(store: StoreSpec) {
    this.#store = store;
    this.#all = (store.indexes ?? []).map((index) => ({ index, entries: new SortedMap(), lists: new Map() }));
  }

  get isEmpty(): boolean {
    return this.#all.length === 0;
  }

  entriesOf(wanted: IndexSpec): IndexEntries {
    return (this.#all.find(({ index }) => index === wanted) as Kept).entries;
  }

  /** Null deletes. If a callback fails, it throws a `StillwellError` and changes nothing. */
  set(rowKey: StoreKey, value: Payload | null): void {
    if (this.isEmpty) return;
    const found = this.#all.map(({ index }) => (value === null ? [] : this.#entriesFor(index, rowKey, value)));
    for (const [at, { entries, lists }] of this.#all.entries()) {
      const now = found[at] as StoreKey[];
      for (const entry of lists.get(rowKey) ?? []) entries.delete(entry);
      for (const entry of now) entries.set(entry, true);
      // Left to the first query, sorting a whole table would hold the thread.
      entries.sort();
      if (now.length > 0) lists.set(rowKey, now);
      else lists.delete(rowKey);
    }
  }

  #entriesFor(index: IndexSpec, rowKey: StoreKey, value: Payload): StoreKey[] {
    try {
      return indexKeysOf(this.#store, index, rowKey, value).map((indexKey) => entryKey(indexKey, rowKey));
    } catch (thrown) {
      throw asRecordError(thrown);
    }
  }
}

import type { StoreKey } from '../model/codec.ts';
import type { Entry, KeyRange } from './row-source.ts';

const chunkKeysMax = 512;

/** A Map that can be read in key order. Keys are sorted only once a range asks, which most stores never do. */
export class SortedMap<T> {
  readonly items = new Map<StoreKey, T>();
  /** Sorted runs of keys. Short runs keep an insertion from moving every key. */
  #chunks: StoreKey[][] | undefined;
  #unsorted: StoreKey[] = [];

  get(key: StoreKey): T | undefined {
    return this.items.get(key);
  }

  set(key: StoreKey, item: T): void {
    const sizeBefore = this.items.size;
    this.items.set(key, item);
    if (this.#chunks !== undefined && this.items.size > sizeBefore) this.#unsorted.push(key);
  }

  delete(key: StoreKey): void {
    if (!this.items.delete(key) || this.#chunks === undefined) return;
    const chunks = this.#sorted();
    const [index, at] = locate(chunks, key);
    const chunk = chunks[index] as StoreKey[];
    chunk.splice(at, 1);
    if (chunk.length === 0 && chunks.length > 1) chunks.splice(index, 1);
  }

  /** Sorts now what the next range would have to. */
  sort(): void {
    this.#sorted();
  }

  *range({ from, below, reverse }: KeyRange): Generator<Entry<T>> {
    const chunks = this.#sorted();
    const step = reverse ? -1 : 1;
    let [index, at] = locate(chunks, reverse ? below : from);
    if (reverse) at--;
    for (let chunk = chunks[index]; chunk !== undefined; ) {
      for (; at >= 0 && at < chunk.length; at += step) {
        const key = chunk[at] as StoreKey;
        if (key < from || (below !== null && key >= below)) return;
        yield [key, this.items.get(key) as T];
      }
      index += step;
      chunk = chunks[index];
      at = reverse ? (chunk?.length ?? 0) - 1 : 0;
    }
  }

  #sorted(): StoreKey[][] {
    if (this.#chunks === undefined) {
      const keys = [...this.items.keys()].sort();
      this.#chunks = [keys.slice(0, chunkKeysMax)];
      for (let at = chunkKeysMax; at < keys.length; at += chunkKeysMax) {
        this.#chunks.push(keys.slice(at, at + chunkKeysMax));
      }
    }
    for (let key = this.#unsorted.pop(); key !== undefined; key = this.#unsorted.pop()) {
      const [index, at] = locate(this.#chunks, key);
      const chunk = this.#chunks[index] as StoreKey[];
      chunk.splice(at, 0, key);
      if (chunk.length > chunkKeysMax) this.#chunks.splice(index + 1, 0, chunk.splice(chunkKeysMax / 2));
    }
    return this.#chunks;
  }
}

/** The chunk, and the place in it, where `key` is or would go. Null is after every key. */
function locate(chunks: readonly StoreKey[][], key: StoreKey | null): [number, number] {
  let index = 0;
  for (let high = chunks.length - 1; index < high; ) {
    const middle = (index + high) >>> 1;
    if (key === null || (chunks[middle]?.at(-1) as StoreKey) < key) index = middle + 1;
    else high = middle;
  }
  const chunk = chunks[index] as StoreKey[];
  return [index, key === null ? chunk.length : countBelow(chunk, key)];
}

function countBelow(sorted: readonly StoreKey[], key: StoreKey): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as StoreKey) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

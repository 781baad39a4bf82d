import { randomInt } from 'node:crypto';
import { Buckets } from './buckets.ts';
import type { Pause } from './cleaner.ts';

/** A record's key as Latin-1, which keeps every byte, and how many records come before it. */
export type Sighting = readonly [key: string, ordinal: number];

const fanOutBits = 5;
const entryOverheadBytes = 80;
/** Survivors are numbers on the heap until they are spilled. */
const ordinalBytes = 16;
const itemsPerPause = 512;

/**
 * Finds the last record of each key, exactly and in bounded memory. Keys that do not fit are split by hash into
 * scratch files, each small enough to be solved alone or split again. All of its disk access is sequential.
 */
export class Survivors {
  readonly #folder: string;
  readonly #bytesMax: number;
  readonly #pause: Pause;
  /** The answer is read back as a bitmap, one window of ordinals at a time. */
  readonly #windowSize: number;
  readonly #ordinals: Buckets<number>;
  #bitmap = new Uint8Array();
  #window = -1;
  #recordCount = 0;

  constructor(folder: string, bytesMax: number, pause: Pause) {
    this.#folder = folder;
    this.#bytesMax = bytesMax;
    this.#pause = pause;
    this.#windowSize = bytesMax;
    this.#ordinals = new Buckets(folder, bytesMax / 32);
  }

  /** `sightings` come in the order of the log. */
  async find(sightings: AsyncIterable<readonly Sighting[]>): Promise<void> {
    const last = new Map<string, number>();
    let bytes = 0;
    let overflow: Buckets<Sighting> | undefined;
    const seed = randomInt(2 ** 32);
    for await (const chunk of sightings) {
      for (const sighting of chunk) {
        const [key, ordinal] = sighting;
        const keyBytes = key.length + entryOverheadBytes;
        // Once the map is full it takes no new keys, so each key lives in just one place.
        if (bytes < this.#bytesMax || last.has(key)) {
          const size = last.size;
          if (last.set(key, ordinal).size > size) bytes += keyBytes;
        } else {
          overflow ??= new Buckets(this.#folder, this.#bytesMax / 4);
          overflow.push(bucketOf(key, seed), sighting, keyBytes);
        }
      }
      await overflow?.spillIfFull();
      await this.#pause();
    }
    await this.#keep(last.values());
    last.clear();
    for (let bucket = 0; overflow && bucket < 2 ** fanOutBits; bucket++) await this.find(overflow.drain(bucket));
  }

  /** Whether `has` can answer for an ordinal. If not, `load` it first; ordinals must not go back. */
  covers(ordinal: number): boolean {
    return Math.floor(ordinal / this.#windowSize) === this.#window;
  }

  async load(ordinal: number): Promise<void> {
    this.#window = Math.floor(ordinal / this.#windowSize);
    const bitmap = new Uint8Array(Math.ceil(Math.min(this.#windowSize, this.#recordCount) / 8));
    for await (const bits of this.#ordinals.drain(this.#window)) {
      for (const bit of bits) bitmap[bit >>> 3] = (bitmap[bit >>> 3] ?? 0) | (1 << (bit & 7));
    }
    this.#bitmap = bitmap;
  }

  has(ordinal: number): boolean {
    const bit = ordinal % this.#windowSize;
    return ((this.#bitmap[bit >>> 3] ?? 0) & (1 << (bit & 7))) !== 0;
  }

  async #keep(ordinals: Iterable<number>): Promise<void> {
    let count = 0;
    for (const ordinal of ordinals) {
      this.#ordinals.push(Math.floor(ordinal / this.#windowSize), ordinal % this.#windowSize, ordinalBytes);
      this.#recordCount = Math.max(this.#recordCount, ordinal + 1);
      if (++count % itemsPerPause > 0) continue;
      await this.#ordinals.spillIfFull();
      await this.#pause();
    }
    await this.#ordinals.spillIfFull();
  }
}

/** Seeded, so that keys which shared a bucket part at the next split. */
function bucketOf(key: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ key.charCodeAt(at), 0x9e3779b1);
  return hash >>> (32 - fanOutBits);
}

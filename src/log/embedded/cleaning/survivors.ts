import { randomInt } from 'node:crypto';
import { Buckets } from './buckets.ts';
import type { Pause } from './cleaner.ts';
import { KeyTable } from './key-table.ts';
import { noKey, type Sightings } from './sightings.ts';

const fanOutBits = 5;
const sightingsPerPause = 1024;

/**
 * Finds the last record of each key, exactly and in bounded memory. Keys that do not fit are split by hash into
 * scratch files, each small enough to be solved alone or split again. All of its disk access is sequential.
 */
export class Survivors {
  readonly #folder: string;
  readonly #bytesMax: number;
  readonly #pause: Pause;
  readonly #table: KeyTable;
  /** The answer is read back as a bitmap, one window of ordinals at a time. */
  readonly #windows: Buckets;
  readonly #windowSize: number;
  readonly #bitmap: Uint8Array;
  #windowStart = -Infinity;

  constructor(folder: string, bytesMax: number, recordBytes: number, pause: Pause) {
    // Four times the records' size holds all their keys, however small the values.
    const tableBytes = Math.min(bytesMax, 4 * recordBytes + 1024);
    this.#folder = folder;
    this.#bytesMax = bytesMax;
    this.#pause = pause;
    this.#table = new KeyTable(tableBytes);
    this.#windows = new Buckets(folder, bytesMax / 8);
    this.#bitmap = new Uint8Array(Math.ceil(tableBytes / 8));
    this.#windowSize = this.#bitmap.length * 8;
  }

  /** `chunks` come in the order of the log. */
  async find(chunks: AsyncIterable<Sightings>): Promise<void> {
    const overflow = new Buckets(this.#folder, this.#bytesMax / 8);
    // A new seed parts the keys that shared a bucket in the split before.
    const seed = randomInt(2 ** 31);
    for await (const chunk of chunks) {
      await this.#visit(chunk, overflow, (at) => {
        const hash = chunk.hash(at, seed);
        if (this.#table.note(chunk, at, hash)) return;
        overflow.push(hash >>> (32 - fanOutBits), chunk.ordinal(at), chunk.bytes, chunk.keyStart(at), chunk.end(at));
      });
    }
    const { last } = this.#table;
    await this.#visit(last, this.#windows, (at) => {
      this.#windows.push(Math.floor(last.ordinal(at) / this.#windowSize), last.ordinal(at), noKey, 0, 0);
    });
    for (const bucket of overflow.numbers()) {
      this.#table.clear();
      await this.find(overflow.drain(bucket));
    }
  }

  /** Whether `has` can answer for an ordinal. If not, `load` it first; ordinals must not go back. */
  covers(ordinal: number): boolean {
    return ordinal < this.#windowStart + this.#windowSize;
  }

  async load(ordinal: number): Promise<void> {
    this.#windowStart = ordinal - (ordinal % this.#windowSize);
    this.#bitmap.fill(0);
    for await (const chunk of this.#windows.drain(this.#windowStart / this.#windowSize)) {
      await this.#visit(chunk, undefined, (at) => {
        const bit = chunk.ordinal(at) - this.#windowStart;
        this.#bitmap[bit >>> 3] = (this.#bitmap[bit >>> 3] as number) | (1 << (bit & 7));
      });
    }
  }

  has(ordinal: number): boolean {
    const bit = ordinal - this.#windowStart;
    return ((this.#bitmap[bit >>> 3] as number) & (1 << (bit & 7))) !== 0;
  }

  async #visit(chunk: Sightings, filling: Buckets | undefined, visit: (at: number) => void): Promise<void> {
    for (let at = 0; at < chunk.length; ) {
      for (let left = sightingsPerPause; left > 0 && at < chunk.length; left--, at = chunk.end(at)) visit(at);
      await filling?.spillIfFull();
      await this.#pause();
    }
  }
}

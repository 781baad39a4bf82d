import { Sightings } from './sightings.ts';

/** The last sighting of each key, in a hash table of a fixed size: it never stops the thread to grow. */
export class KeyTable {
  readonly last: Sightings;
  readonly #lastBytesMax: number;
  /** One more than a place in `last`; zero is free. At most half are taken. */
  readonly #slots: Uint32Array;
  #count = 0;

  constructor(bytesMax: number) {
    this.#slots = new Uint32Array(2 ** Math.floor(Math.log2(Math.max(2, bytesMax / 16))));
    this.#lastBytesMax = Math.max(1, bytesMax - this.#slots.byteLength);
    this.last = Sightings.withRoom(this.#lastBytesMax);
  }

  /** False if there is no room for the key, and then there never will be. An empty table takes any key. */
  note(chunk: Sightings, at: number, hash: number): boolean {
    const mask = this.#slots.length - 1;
    let slot = hash & mask;
    for (let taken = this.#slots[slot]; taken; taken = this.#slots[slot]) {
      if (this.last.hasSameKey(taken - 1, chunk, at)) {
        this.last.setOrdinal(taken - 1, chunk.ordinal(at));
        return true;
      }
      slot = (slot + 1) & mask;
    }
    const fits = this.#count < this.#slots.length / 2 && this.last.length + chunk.end(at) - at <= this.#lastBytesMax;
    if (!fits && this.#count > 0) return false;
    this.#count++;
    this.#slots[slot] = this.last.length + 1;
    this.last.push(chunk.ordinal(at), chunk.bytes, chunk.keyStart(at), chunk.end(at));
    return true;
  }

  clear(): void {
    this.#slots.fill(0);
    this.last.length = 0;
    this.#count = 0;
  }
}

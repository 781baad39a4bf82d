import { mix } from '../../disk/checksum.ts';

const keysPerWord = 4;
const keysMin = 16_384;

/** A Bloom filter of keys' hashes, with all of a key's bits in one word. It cannot forget a key. */
export class KeyFilter {
  readonly #words: Int32Array;
  #room: number;

  /** It has room for as many again. */
  constructor(keys: number) {
    this.#room = Math.max(2 * keys, keysMin);
    this.#words = new Int32Array(Math.ceil(this.#room / keysPerWord));
  }

  /** It is still right then, but says "maybe" ever more often. */
  get isFull(): boolean {
    return this.#room < 0;
  }

  add(hash: number): void {
    const index = this.#indexOf(hash);
    const before = this.#words[index] as number;
    this.#words[index] = before | bitsOf(hash);
    if (this.#words[index] !== before) this.#room--;
  }

  mayHave(hash: number): boolean {
    const bits = bitsOf(hash);
    return ((this.#words[this.#indexOf(hash)] as number) & bits) === bits;
  }

  #indexOf(hash: number): number {
    return (mix(hash, 0) >>> 1) % this.#words.length;
  }
}

function bitsOf(hash: number): number {
  const spread = mix(mix(hash, 1), 2);
  return (1 << spread) | (1 << (spread >>> 5)) | (1 << (spread >>> 10)) | (1 << (spread >>> 15));
}

const keyLengthAt = 8;
const keyAt = 12;

export const noKey = new Uint8Array();

/**
 * Records' keys, each with its ordinal: how many records come before it. They are packed as bytes, since millions
 * of small objects would keep the garbage collector busy. A sighting is named by the place at which it starts.
 */
export class Sightings {
  bytes: Uint8Array;
  length: number;
  #view: DataView;

  constructor(bytes: Uint8Array, length: number) {
    this.bytes = bytes;
    this.length = length;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  static withRoom(bytes: number): Sightings {
    return new Sightings(new Uint8Array(bytes), 0);
  }

  static sizeOf(keyBytes: number): number {
    return keyAt + keyBytes;
  }

  push(ordinal: number, source: Uint8Array, keyStart: number, keyEnd: number): void {
    const at = this.length;
    this.length += Sightings.sizeOf(keyEnd - keyStart);
    if (this.length > this.bytes.length) this.#grow();
    this.setOrdinal(at, ordinal);
    this.#view.setUint32(at + keyLengthAt, keyEnd - keyStart);
    // Keys are short, and a loop beats making a view for `set`.
    for (let from = keyStart, to = at + keyAt; from < keyEnd; ) this.bytes[to++] = source[from++] as number;
  }

  ordinal(at: number): number {
    return this.#view.getFloat64(at);
  }

  setOrdinal(at: number, ordinal: number): void {
    this.#view.setFloat64(at, ordinal);
  }

  keyStart(at: number): number {
    return at + keyAt;
  }

  /** Also where the next sighting starts. */
  end(at: number): number {
    return at + keyAt + this.#view.getUint32(at + keyLengthAt);
  }

  hash(at: number, seed: number): number {
    let hash = seed;
    for (let byte = at + keyAt, end = this.end(at); byte < end; byte++) {
      hash = Math.imul(hash ^ (this.bytes[byte] as number), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    return hash;
  }

  /** Compares from the lengths on, so a shorter key differs before it runs out. */
  hasSameKey(at: number, other: Sightings, otherAt: number): boolean {
    for (let n = keyLengthAt, size = this.end(at) - at; n < size; n++) {
      if (this.bytes[at + n] !== other.bytes[otherAt + n]) return false;
    }
    return true;
  }

  #grow(): void {
    const grown = new Uint8Array(Math.max(this.length, this.bytes.length * 2));
    grown.set(this.bytes);
    this.bytes = grown;
    this.#view = new DataView(grown.buffer);
  }
}

import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Sightings } from './sightings.ts';

/** Numbered lists of sightings that move to scratch files when they outgrow their memory. */
export class Buckets {
  readonly #folder: string;
  readonly #bytesMax: number;
  readonly #name = randomUUID();
  readonly #held = new Map<number, Sightings>();
  readonly #spilled = new Set<number>();
  #bytes = 0;

  constructor(folder: string, bytesMax: number) {
    this.#folder = folder;
    this.#bytesMax = bytesMax;
  }

  push(bucket: number, ordinal: number, source: Uint8Array, keyStart: number, keyEnd: number): void {
    const held = this.#held.get(bucket) ?? Sightings.withRoom(0);
    if (held.length === 0) this.#held.set(bucket, held);
    held.push(ordinal, source, keyStart, keyEnd);
    this.#bytes += Sightings.sizeOf(keyEnd - keyStart);
  }

  async spillIfFull(): Promise<void> {
    if (this.#bytes < this.#bytesMax) return;
    await mkdir(this.#folder, { recursive: true });
    for (const [bucket, held] of this.#held) {
      const body = held.bytes.subarray(0, held.length);
      const length = Buffer.alloc(4);
      length.writeUInt32BE(body.length);
      await appendFile(this.#path(bucket), Buffer.concat([length, body]));
      this.#spilled.add(bucket);
    }
    this.#held.clear();
    this.#bytes = 0;
  }

  numbers(): Set<number> {
    return new Set([...this.#spilled, ...this.#held.keys()]);
  }

  /** Empties a bucket, in the order of `push`. */
  async *drain(bucket: number): AsyncGenerator<Sightings> {
    if (this.#spilled.delete(bucket)) {
      yield* readChunks(this.#path(bucket));
      await rm(this.#path(bucket));
    }
    yield this.#held.get(bucket) ?? Sightings.withRoom(0);
    this.#held.delete(bucket);
  }

  #path(bucket: number): string {
    return join(this.#folder, `${this.#name}-${bucket}`);
  }
}

async function* readChunks(path: string): AsyncGenerator<Sightings> {
  const file = await open(path);
  try {
    for (const length = Buffer.alloc(4); (await file.read(length, 0, length.length)).bytesRead > 0; ) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length.readUInt32BE()));
      yield new Sightings(buffer.subarray(0, bytesRead), buffer.length);
    }
  } finally {
    await file.close();
  }
}

import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';

/** Numbered lists that move to scratch files when they outgrow their memory. */
export class Buckets<T> {
  readonly #folder: string;
  readonly #bytesMax: number;
  readonly #name = randomUUID();
  readonly #held = new Map<number, T[]>();
  readonly #spilled = new Set<number>();
  #bytes = 0;

  constructor(folder: string, bytesMax: number) {
    this.#folder = folder;
    this.#bytesMax = bytesMax;
  }

  push(bucket: number, item: T, bytes: number): void {
    const items = this.#held.get(bucket);
    if (items === undefined) this.#held.set(bucket, [item]);
    else items.push(item);
    this.#bytes += bytes;
  }

  async spillIfFull(): Promise<void> {
    if (this.#bytes < this.#bytesMax) return;
    await mkdir(this.#folder, { recursive: true });
    for (const [bucket, items] of this.#held) {
      const body = serialize(items);
      const length = Buffer.alloc(4);
      length.writeUInt32BE(body.length);
      await appendFile(this.#path(bucket), Buffer.concat([length, body]));
      this.#spilled.add(bucket);
    }
    this.#held.clear();
    this.#bytes = 0;
  }

  /** Empties a bucket, in the order of `push`. */
  async *drain(bucket: number): AsyncGenerator<T[]> {
    if (this.#spilled.delete(bucket)) {
      yield* readChunks<T>(this.#path(bucket));
      await rm(this.#path(bucket));
    }
    yield this.#held.get(bucket) ?? [];
    this.#held.delete(bucket);
  }

  #path(bucket: number): string {
    return join(this.#folder, `${this.#name}-${bucket}`);
  }
}

async function* readChunks<T>(path: string): AsyncGenerator<T[]> {
  const file = await open(path);
  try {
    for (const length = Buffer.alloc(4); (await file.read(length, 0, length.length)).bytesRead > 0; ) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length.readUInt32BE()));
      yield deserialize(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}

import { limits } from '../../../model/limits.ts';
import type { LogRecord } from '../../../model/record.ts';
import { field, offsetAfter, readInt64, stampChecksum } from '../../records/batch-header.ts';
import { BatchWriter } from '../../records/batch-writer.ts';
import type { Entry } from '../batch-key.ts';
import type { Draft } from '../draft.ts';
import type { Partition } from '../partition.ts';

/** Commits queue behind each merge, so merges are small. */
const sourcesMax = 512;
const sourceBytesMax = 8 * 1024 * 1024;
const keptBytesMax = 256 * 1024;

/** Neighbouring batches, and the records of theirs that stay. One write swaps the former for the latter. */
export class Merge {
  readonly #partition: Partition;
  readonly #periodMs: number;
  readonly #writer: BatchWriter;
  readonly #sources: Entry[] = [];
  #sourceBytes = 0;
  /** When its youngest tombstone was appended. */
  #tombstoneAt: number | undefined;

  constructor(partition: Partition, tombstoneRetentionMs: number) {
    this.#partition = partition;
    this.#periodMs = Math.max(1, tombstoneRetentionMs / 8);
    this.#writer = new BatchWriter({ name: partition.topic.name, batchBytesMax: limits.recordBytesMax });
  }

  /** A batch has one append time, so a tombstone that kept merging with younger ones would never expire. */
  accepts(source: Entry): boolean {
    const periodOf = (time: number) => Math.floor(time / this.#periodMs);
    if (this.#tombstoneAt !== undefined && periodOf(this.#tombstoneAt) !== periodOf(source.appendedAt)) return false;
    return this.#sources.length < sourcesMax && this.#sourceBytes < sourceBytesMax && this.#writer.bytes < keptBytesMax;
  }

  add(source: Entry, bytes: number): void {
    this.#sources.push(source);
    this.#sourceBytes += bytes;
  }

  keep(record: LogRecord, source: Entry): void {
    this.#writer.copy(record);
    if (record.value === null) this.#tombstoneAt = Math.max(this.#tombstoneAt ?? 0, source.appendedAt);
  }

  /** Gives the size of what it wrote. */
  writeTo(draft: Draft): number {
    const last = this.#sources.at(-1);
    if (last === undefined) return 0;
    for (const source of this.#sources) this.#partition.remove(draft, source);
    const { appendedBytes } = last;
    const appendedAt = this.#tombstoneAt ?? last.appendedAt;
    let bytes = 0;
    for (const batch of this.#writer.take()) {
      stampChecksum(batch);
      const maxTimestamp = readInt64(batch, field.maxTimestamp);
      this.#partition.put(draft, { end: offsetAfter(batch), appendedBytes, appendedAt, maxTimestamp }, batch);
      bytes += batch.length;
    }
    return bytes;
  }
}

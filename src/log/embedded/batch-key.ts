import { readInt64, writeInt64 } from '../records/batch-header.ts';

/** What a batch's key says of it, so that retention and searches by time need not read the batch. */
export interface Entry {
  /** The offset after its last record. */
  readonly end: number;
  /** The bytes ever appended to the partition up to `end`. */
  readonly appendedBytes: number;
  /** Wall time. In a compacted batch, that of its youngest tombstone. */
  readonly appendedAt: number;
  readonly maxTimestamp: number;
}

const at = { topic: 0, partition: 4, end: 8, appendedBytes: 16, appendedAt: 24, maxTimestamp: 32, size: 40 } as const;

/** Sorts after the keys of the partition's batches that end below `end`, and before the others. */
export function boundKey(topicNumber: number, partition: number, end: number): Buffer {
  const key = Buffer.allocUnsafe(at.appendedBytes);
  key.writeUInt32BE(topicNumber, at.topic);
  key.writeUInt32BE(partition, at.partition);
  writeInt64(key, end, at.end);
  return key;
}

export function batchKey(topicNumber: number, partition: number, entry: Entry): Buffer {
  const key = Buffer.concat([boundKey(topicNumber, partition, entry.end)], at.size);
  writeInt64(key, entry.appendedBytes, at.appendedBytes);
  writeInt64(key, entry.appendedAt, at.appendedAt);
  writeInt64(key, entry.maxTimestamp, at.maxTimestamp);
  return key;
}

export function entryOf(key: Buffer): Entry {
  return {
    end: readInt64(key, at.end),
    appendedBytes: readInt64(key, at.appendedBytes),
    appendedAt: readInt64(key, at.appendedAt),
    maxTimestamp: readInt64(key, at.maxTimestamp),
  };
}

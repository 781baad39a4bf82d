import { messageOf, StillwellError } from '../../model/errors.ts';
import type { PartitionOffset } from '../../model/record.ts';
import type { Fetched } from '../log.ts';
import {
  attribute,
  bufferOf,
  field,
  hasPossibleHeader,
  hasValidChecksum,
  lengthExcludesBytes,
  offsetAfter,
  readInt64,
} from '../records/batch-header.ts';
import { RecordReader } from '../records/record-reader.ts';
import { decompressBatch } from './decompress.ts';
import type { AbortedTransaction, FetchAnswer } from './fetch.ts';

const diskRemedy = "check the broker's disk, or make another replica the leader";

export interface Committed extends Fetched {
  /** The size of `batches` as fetched, over their size now. */
  readonly compressionRatio: number;
}

export function startsWithWholeBatch(bytes: Buffer, at = 0): boolean {
  const start = at + lengthExcludesBytes;
  return start <= bytes.length && start + bytes.readInt32BE(at + field.length) <= bytes.length;
}

export function corruptBatch({ topic, partition, offset }: PartitionOffset, reason: string): StillwellError {
  return new StillwellError(
    'CORRUPT_BATCH',
    `the batch at offset ${offset} of topic ${topic}, partition ${partition}, cannot be read: ${reason}`,
  );
}

/** What a read_committed reader may see of an answer, up to about `bytesMax`. Plain batches are not copied. */
export async function committedBatches(
  from: PartitionOffset,
  { bytes, aborted, stableEnd }: FetchAnswer,
  bytesMax: number,
): Promise<Committed> {
  // A cut-off last batch is usual, but a broker never cuts the first.
  if (bytes.length > 0 && !startsWithWholeBatch(bytes)) throw corruptBatch(from, 'it ends before its stated length');
  const transactions = new AbortedTransactions(aborted);
  const batches: Buffer[] = [];
  let nextOffset = from.offset;
  let previousEnd = 0;
  let fetchedBytes = 0;
  let plainBytes = 0;

  for (let at = 0; startsWithWholeBatch(bytes, at) && (plainBytes < bytesMax || batches.length === 0); ) {
    const batch = bytes.subarray(at, at + lengthExcludesBytes + Math.max(bytes.readInt32BE(at + field.length), 0));
    at += batch.length;
    try {
      verify(batch, previousEnd);
      previousEnd = offsetAfter(batch);
      const attributes = batch.readInt16BE(field.attributes);
      const isHidden =
        attributes & attribute.transactional ? transactions.hides(batch) : attributes & attribute.control;
      if (!isHidden && !isEmpty(batch)) {
        const plain = attributes & attribute.compression ? await decompressBatch(batch) : batch;
        // Found here, a fault stops one reader. Found halfway through processing, it would end the instance.
        RecordReader.check(plain);
        batches.push(plain);
        fetchedBytes += batch.length;
        plainBytes += plain.length;
      }
    } catch (error) {
      // What lies before the damage is delivered, and the next read meets it first.
      if (nextOffset > from.offset) break;
      throw corruptBatch({ ...from, offset: readInt64(batch, field.baseOffset) }, messageOf(error));
    }
    nextOffset = Math.max(nextOffset, offsetAfter(batch));
  }
  // Asking again would bring the same bytes for ever.
  if (bytes.length > 0 && nextOffset === from.offset)
    throw corruptBatch(from, `the broker sends only earlier ones; ${diskRemedy}`);
  return { batches, nextOffset, stableEnd, compressionRatio: plainBytes > 0 ? fetchedBytes / plainBytes : 1 };
}

/** As compaction leaves it. */
function isEmpty(batch: Buffer): boolean {
  return batch.length === field.records && batch.readInt32BE(field.recordCount) === 0;
}

function verify(batch: Buffer, previousEnd: number): void {
  const magic = batch[field.magic];
  if (magic === 0 || magic === 1) {
    throw new Error(`it is in message format v${magic}, from before Kafka 0.11; copy the records to a new topic`);
  }
  if (magic !== 2 || !hasValidChecksum(batch)) {
    throw new Error(`its checksum does not match; ${diskRemedy}`);
  }
  if (!hasPossibleHeader(batch) || readInt64(batch, field.baseOffset) < previousEnd) {
    throw new Error(`its offsets or its count of records cannot be right; ${diskRemedy}`);
  }
}

/** Follows which producers are inside an aborted transaction, as their batches go by in order. */
class AbortedTransactions {
  readonly #ahead: AbortedTransaction[];
  readonly #open = new Set<bigint>();

  constructor(aborted: readonly AbortedTransaction[]) {
    this.#ahead = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  }

  hides(batch: Buffer): boolean {
    const end = offsetAfter(batch);
    for (let next = this.#ahead.at(-1); next !== undefined && next.firstOffset < end; next = this.#ahead.at(-1)) {
      this.#open.add(next.producerId);
      this.#ahead.pop();
    }
    const producerId = batch.readBigInt64BE(field.producerId);
    if (!(batch.readInt16BE(field.attributes) & attribute.control)) return this.#open.has(producerId);
    if (this.#open.has(producerId) && isAbortMarker(batch)) this.#open.delete(producerId);
    return true;
  }
}

/** A marker's key is a version and a type. Compaction may have left its batch empty. */
function isAbortMarker(batch: Buffer): boolean {
  const key = new RecordReader([batch], 0).next()?.key;
  return key != null && bufferOf(key).readInt16BE(2) === 0;
}

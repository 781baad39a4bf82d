import { limits } from '../../model/limits.ts';
import type { PartitionOffset, TopicPartition } from '../../model/record.ts';
import { CommitRefusedError, type Transaction } from '../log.ts';
import { bufferOf, field, lengthExcludesBytes, stampChecksum } from '../records/batch-header.ts';
import { RecordReader } from '../records/record-reader.ts';
import type { Catalog } from './catalog.ts';
import type { Partition } from './partition.ts';

/** A transaction that only the storage can still fail. */
export interface CheckedTransaction {
  readonly writes: readonly { readonly partition: Partition; readonly batches: readonly Buffer[] }[];
  readonly offsets: readonly { readonly partition: Partition; readonly group: string; readonly offset: number }[];
  readonly epilogue: { readonly partition: Partition; batch(ends: readonly PartitionOffset[]): Buffer } | undefined;
}

/** Refuses what Kafka would refuse, and stamps the checksums. */
export function checkTransaction({ writes, progress, epilogue }: Transaction, catalog: Catalog): CheckedTransaction {
  const partitionOf = (place: TopicPartition) => {
    const partition = catalog.find(place);
    if (partition === undefined)
      throw new CommitRefusedError(place.topic, `partition ${place.partition} does not exist`);
    return partition;
  };
  return {
    writes: writes.map((write) => {
      const partition = partitionOf(write);
      const batches = write.batches.map(bufferOf);
      for (const batch of batches) {
        const fault = faultOf(batch, partition);
        if (fault !== undefined) throw new CommitRefusedError(write.topic, fault);
        stampChecksum(batch);
      }
      return { partition, batches };
    }),
    offsets:
      progress?.offsets.map((place) => ({
        partition: partitionOf(place),
        group: progress.member.group,
        offset: place.offset,
      })) ?? [],
    epilogue: epilogue && {
      partition: partitionOf(epilogue),
      batch(ends) {
        const batch = bufferOf(epilogue.batch(ends));
        stampChecksum(batch);
        return batch;
      },
    },
  };
}

function faultOf(batch: Buffer, { topic }: Partition): string | undefined {
  if (batch.length > limits.recordBytesMax) {
    return `a batch of ${batch.length} bytes is over the limit of ${limits.recordBytesMax}`;
  }
  if (!isWellFormed(batch)) return 'a batch is malformed';
  if (topic.policy !== 'compacted') return undefined;
  const records = new RecordReader([batch], 0);
  for (let record = records.next(); record !== undefined; record = records.next()) {
    if (record.key === null) return 'it is compacted, so every record needs a key';
  }
  return undefined;
}

function isWellFormed(batch: Buffer): boolean {
  if (batch.length <= field.records || batch[field.magic] !== 2) return false;
  const count = batch.readInt32BE(field.recordCount);
  const length = batch.readInt32BE(field.length) + lengthExcludesBytes;
  return length === batch.length && count > 0 && count === batch.readInt32BE(field.lastOffsetDelta) + 1;
}

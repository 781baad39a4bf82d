import type { PartitionBatches } from '../log/log.ts';
import { BatchWriter } from '../log/records/batch-writer.ts';
import { RecordReader } from '../log/records/record-reader.ts';
import { partitionId } from '../model/record.ts';
import type { Layout } from './layout.ts';

/** Below this, encoding a batch's records again costs less than sending it in a request of its own. */
const smallBatchBytes = 32 * 1024;

/** Joins several tasks' writes into one entry for each partition. */
export function combineWrites(writes: readonly PartitionBatches[], layout: Layout): PartitionBatches[] {
  const byPartition = new Map<string, PartitionBatches & { batches: Uint8Array[] }>();
  for (const write of writes) {
    const known = byPartition.get(partitionId(write));
    if (known) known.batches.push(...write.batches);
    else byPartition.set(partitionId(write), { ...write, batches: [...write.batches] });
  }
  return [...byPartition.values()].map((write) => {
    const bytes = write.batches.reduce((sum, batch) => sum + batch.length, 0);
    if (write.batches.length === 1 || bytes / write.batches.length > smallBatchBytes) return write;
    const writer = new BatchWriter(layout.topic(write.topic));
    for (const { key, value, timestamp, headers } of new RecordReader(write.batches, 0)) {
      writer.append(key, value, timestamp, headers);
    }
    return { ...write, batches: writer.take() };
  });
}

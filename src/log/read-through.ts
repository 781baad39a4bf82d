import type { PartitionOffset } from '../model/record.ts';
import type { Reader } from './log.ts';
import { RecordReader } from './records/record-reader.ts';

const fetchBytesMax = 1024 * 1024;

export interface Stretch {
  readonly records: RecordReader;
  readonly nextOffset: number;
}

/**
 * Reads a partition up to `end` or a little past it, waiting for any open transaction below it. It goes by
 * offsets and not by records, since a partition may end in a marker or in an aborted or empty batch.
 */
export async function* readThrough(
  reader: Reader,
  from: PartitionOffset,
  end: number,
  signal: AbortSignal,
): AsyncGenerator<Stretch> {
  const { topic, partition } = from;
  for (let offset = from.offset, wait = false; offset < end; ) {
    const fetched = await reader.read({ topic, partition, offset, bytesMax: fetchBytesMax, wait, signal });
    yield { records: new RecordReader(fetched.batches, offset), nextOffset: fetched.nextOffset };
    offset = fetched.nextOffset;
    wait = offset >= fetched.stableEnd;
  }
}

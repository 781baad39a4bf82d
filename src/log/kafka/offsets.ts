import type { StillwellError } from '../../model/errors.ts';
import type { PartitionOffset, TopicPartition } from '../../model/record.ts';
import type { OffsetRange } from '../log.ts';
import { outOfRangeError } from '../out-of-range.ts';
import { askLeaders, type OffsetAnswer } from './ask-leaders.ts';
import { readByTopic, writeByTopic } from './by-topic.ts';
import type { KafkaCluster } from './cluster.ts';
import type { Connections } from './connections.ts';
import type { Api } from './wire.ts';

/** Times that ListOffsets takes for the ends of a partition. */
export const earliest = -2;
export const latest = -1;

const readUncommitted = 0;
const deleteTimeoutMs = 10_000;

/** Gives -1 where no record is as late as `timestamp`. */
export function listOffsets(
  cluster: KafkaCluster,
  connections: Connections,
  partitions: readonly TopicPartition[],
  timestamp: number,
): Promise<number[]> {
  return askLeaders(cluster, connections, partitions, 'Read or Write', (led) => ({
    key: 2,
    // From this version on, a new leader waits until it can give an end that does not go back (KIP-207).
    version: 5,
    name: 'ListOffsets',
    flexible: false,
    body: (w) =>
      writeByTopic(w.int32(-1).int8(readUncommitted), led, (item) => w.int32(item.leaderEpoch).int64(timestamp)),
    read: (r) =>
      readByTopic(r.throttle(), () => {
        const code = r.int16();
        r.int64(); // Timestamp
        const offset = r.int64();
        r.int32(); // Leader epoch
        return { code, offset };
      }),
  }));
}

export async function listRanges(
  cluster: KafkaCluster,
  connections: Connections,
  partitions: readonly TopicPartition[],
): Promise<OffsetRange[]> {
  const [starts, ends] = await Promise.all([
    listOffsets(cluster, connections, partitions, earliest),
    listOffsets(cluster, connections, partitions, latest),
  ]);
  return ends.map((end, index) => ({ start: Math.min(starts[index] ?? end, end), end }));
}

export async function outOfRange(
  cluster: KafkaCluster,
  connections: Connections,
  { topic, partition, offset }: PartitionOffset,
): Promise<StillwellError> {
  // The offset is out of range even if the broker goes away before it says what the range is.
  const [range] = await listRanges(cluster, connections, [{ topic, partition }]).catch(() => []);
  return outOfRangeError({ topic, partition, offset }, range);
}

export function deleteRecordsApi(below: readonly PartitionOffset[]): Api<Map<string, OffsetAnswer>> {
  return {
    key: 21,
    version: 1,
    name: 'DeleteRecords',
    flexible: false,
    body(w) {
      writeByTopic(w, below, ({ offset }) => w.int64(offset));
      w.int32(deleteTimeoutMs);
    },
    read: (r) => readByTopic(r.throttle(), () => ({ offset: r.int64(), code: r.int16() })),
  };
}

export function offsetFetchApi(
  group: string,
  partitions: readonly TopicPartition[],
  stable: boolean,
): Api<{ answers: Map<string, OffsetAnswer>; code: number }> {
  return {
    key: 9,
    version: 7,
    name: 'OffsetFetch',
    flexible: true,
    body(w) {
      writeByTopic(w.string(group), partitions, () => {});
      w.int8(Number(stable)).tags();
    },
    read(r) {
      const answers = readByTopic(r.throttle(), () => {
        const offset = r.int64();
        r.int32(); // Leader epoch
        r.string(); // Metadata
        const code = r.int16();
        r.tags();
        return { code, offset };
      });
      return { answers, code: r.int16() };
    },
  };
}

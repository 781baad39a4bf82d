import type { PartitionOffset, TopicPartition } from '../../model/record.ts';
import { groupedByTopic, readByTopic, writeByTopic } from './by-topic.ts';
import type { Api } from './wire.ts';

export interface Producer {
  readonly transactionalId: string;
  readonly id: bigint;
  readonly epoch: number;
}

/** Each partition's error code, by `partitionId`. */
export type PartitionCodes = ReadonlyMap<string, { readonly code: number }>;
export type Produced = ReadonlyMap<string, { readonly code: number; readonly baseOffset: number }>;

/** Long enough to outlast the death of a broker. Survivors fence a dead writer, so they seldom wait for it. */
const transactionTimeoutMs = 30_000;
/** Below `silenceMsMax`, so that a leader whose followers lag says so before it is taken for hung. */
const produceTimeoutMs = 10_000;

/** With an id of -1 it takes the transactional id over. Otherwise it fails if someone else has (KIP-360). */
export function initProducerApi({ transactionalId, id, epoch }: Producer): Api<{ code: number; producer: Producer }> {
  return {
    key: 22,
    version: 4,
    name: 'InitProducerId',
    flexible: true,
    body: (w) => w.string(transactionalId).int32(transactionTimeoutMs).int64(id).int16(epoch).tags(),
    read: (r) => ({ code: r.throttle().int16(), producer: { transactionalId, id: r.bigint(), epoch: r.int16() } }),
  };
}

export function addPartitionsApi(producer: Producer, partitions: readonly TopicPartition[]): Api<PartitionCodes> {
  return {
    key: 24,
    version: 1,
    name: 'AddPartitionsToTxn',
    flexible: false,
    body: (w) =>
      writeByTopic(
        w.string(producer.transactionalId).int64(producer.id).int16(producer.epoch),
        groupedByTopic(partitions),
        () => {},
      ),
    read: (r) => readByTopic(r.throttle(), () => ({ code: r.int16() })),
  };
}

export function addOffsetsApi(producer: Producer, group: string): Api<number> {
  return {
    key: 25,
    version: 1,
    name: 'AddOffsetsToTxn',
    flexible: false,
    body: (w) => w.string(producer.transactionalId).int64(producer.id).int16(producer.epoch).string(group),
    read: (r) => r.throttle().int16(),
  };
}

/** The member and its generation are what fences a zombie (KIP-447). */
export function offsetCommitApi(
  producer: Producer,
  member: { readonly group: string; readonly memberId: string; readonly generation: number },
  offsets: readonly PartitionOffset[],
): Api<PartitionCodes> {
  return {
    key: 28,
    version: 3,
    name: 'TxnOffsetCommit',
    flexible: true,
    body(w) {
      w.string(producer.transactionalId).string(member.group).int64(producer.id).int16(producer.epoch);
      w.int32(member.generation).string(member.memberId).string(null);
      writeByTopic(w, groupedByTopic(offsets), ({ offset }) => w.int64(offset).int32(-1).string(null).tags());
      w.tags();
    },
    read: (r) =>
      readByTopic(r.throttle(), () => {
        const code = r.int16();
        r.tags();
        return { code };
      }),
  };
}

export function endTransactionApi(producer: Producer, commits: boolean): Api<number> {
  return {
    key: 26,
    version: 1,
    name: 'EndTxn',
    flexible: false,
    body: (w) => w.string(producer.transactionalId).int64(producer.id).int16(producer.epoch).int8(Number(commits)),
    read: (r) => r.throttle().int16(),
  };
}

export function produceApi(
  producer: Producer,
  batches: readonly (TopicPartition & { readonly batch: Uint8Array })[],
): Api<Produced> {
  return {
    key: 0,
    version: 7,
    name: 'Produce',
    flexible: false,
    body: (w) =>
      writeByTopic(
        w.string(producer.transactionalId).int16(-1).int32(produceTimeoutMs),
        groupedByTopic(batches),
        ({ batch }) => w.bytes(batch),
      ),
    read(r) {
      const answers = readByTopic(r, () => ({
        code: r.int16(),
        baseOffset: r.int64(),
        appendTime: r.int64(),
        start: r.int64(),
      }));
      r.throttle();
      return answers;
    },
  };
}

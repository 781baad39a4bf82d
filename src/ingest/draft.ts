import type { PartitionBatches, TopicInfo } from '../log/log.ts';
import { BatchWriter } from '../log/records/batch-writer.ts';
import { hasCode, StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import { partitionFor } from '../model/partitioner.ts';
import type { EncodedRecord } from './encode-record.ts';
import { Refusal } from './refusal.ts';

export type DraftTopic = Pick<TopicInfo, 'name' | 'partitions' | 'batchBytesMax'>;

/** A write's idempotency key, and what it stands for. */
export interface Identity {
  readonly key: string;
  readonly fingerprint: string;
}

export function topicInfo(topics: ReadonlyMap<string, TopicInfo>, name: string): TopicInfo {
  const topic = topics.get(name);
  if (topic !== undefined) return topic;
  throw new StillwellError('TOPIC_NOT_FOUND', `topic ${name} does not exist yet; create it, or give it partitions`);
}

/** Records for one topic that are not yet committed, held as batches and not as objects. */
export class Draft {
  readonly #topic: DraftTopic;
  readonly #writers = new Map<number, BatchWriter>();
  #turn: number;
  count = 0;
  bytes = 0;

  /** Records without a key take turns over the partitions, from `turn` on. */
  constructor(topic: DraftTopic, turn = 0) {
    this.#topic = topic;
    this.#turn = turn;
  }

  add(record: EncodedRecord): void {
    const writer = this.#writer(this.#partitionOf(record));
    const bytesBefore = writer.bytes;
    try {
      writer.append(record.key, record.value, record.timestamp, record.headers);
    } catch (cause) {
      if (!hasCode(cause, 'RECORD_TOO_LARGE')) throw cause;
      throw new Refusal([], `is too large: ${cause.message}`, cause.code, { cause });
    }
    this.count++;
    this.bytes += writer.bytes - bytesBefore;
    if (this.bytes > limits.writeBytesMax) {
      const reason = `takes the write past ${limits.writeBytesMax} bytes of records; send it in parts`;
      throw new Refusal([], reason, 'RECORD_TOO_LARGE');
    }
  }

  /** Only a write with an idempotency key has one. */
  identity(): Identity | undefined {
    return undefined;
  }

  take(): PartitionBatches[] {
    return [...this.#writers].map(([partition, writer]) => ({
      topic: this.#topic.name,
      partition,
      batches: writer.take(),
    }));
  }

  #partitionOf({ key, partition, partitionKey, partitioner }: EncodedRecord): number {
    const { partitions } = this.#topic;
    if (partition === undefined)
      return key === null ? this.#turn++ % partitions : partitionFor(partitionKey ?? key, partitions, partitioner);
    if (Number.isInteger(partition) && partition >= 0 && partition < partitions) return partition;
    throw new Refusal(['partition'], `must be an integer from 0 to ${partitions - 1}`);
  }

  #writer(partition: number): BatchWriter {
    const writer = this.#writers.get(partition) ?? new BatchWriter(this.#topic);
    this.#writers.set(partition, writer);
    return writer;
  }
}

import type { PartitionBatches, TopicInfo } from '../log/log.ts';
import { type BatchMark, BatchWriter } from '../log/records/batch-writer.ts';
import type { Payload } from '../model/payload.ts';
import type { Header } from '../model/record.ts';

export interface OutboxTopic {
  readonly partitions: number;
  /** Records without a key follow their task, which keeps them in order. */
  readonly keylessPartition: number;
  append(
    partition: number,
    key: Payload | null,
    value: Payload | null,
    timestamp: number,
    headers: readonly Header[],
  ): void;
}

/** Thrown for a topic that a sink chose, and that the task has not been told of yet. */
export class TopicNeeded extends Error {
  readonly topic: string;

  constructor(topic: string) {
    super(`topic ${topic} is not ready yet`);
    this.topic = topic;
  }
}

interface Lane {
  readonly topic: string;
  readonly partition: number;
  readonly writer: BatchWriter;
  /** Where the writer stood at the last savepoint, if it has moved since. */
  mark: BatchMark | undefined;
}

/** A task's records for the next commit, already in batches. */
export class Outbox {
  readonly #infos: ReadonlyMap<string, TopicInfo>;
  readonly #taskPartition: number;
  readonly #topics = new Map<string, OutboxTopic>();
  readonly #lanes: Lane[] = [];
  #moved: Lane[] = [];
  bytes = 0;

  constructor(topics: ReadonlyMap<string, TopicInfo>, taskPartition: number) {
    this.#infos = topics;
    this.#taskPartition = taskPartition;
  }

  topic(name: string): OutboxTopic {
    const known = this.#topics.get(name);
    if (known !== undefined) return known;
    const info = this.#infos.get(name);
    if (info === undefined) throw new TopicNeeded(name);
    const topic = this.#open(info);
    this.#topics.set(name, topic);
    return topic;
  }

  save(): void {
    for (const lane of this.#moved) lane.mark = undefined;
    this.#moved = [];
  }

  rollback(): void {
    for (const { writer, mark } of this.#moved) {
      this.bytes -= writer.bytes - (mark as BatchMark).bytes;
      writer.truncate(mark as BatchMark);
    }
    this.save();
  }

  take(): PartitionBatches[] {
    this.save();
    this.bytes = 0;
    return this.#lanes
      .filter(({ writer }) => writer.bytes > 0)
      .map(({ topic, partition, writer }) => ({ topic, partition, batches: writer.take() }));
  }

  #open(info: TopicInfo): OutboxTopic {
    const lanes: (Lane | undefined)[] = Array.from({ length: info.partitions });
    return {
      partitions: info.partitions,
      keylessPartition: this.#taskPartition % info.partitions,
      append: (partition, key, value, timestamp, headers) => {
        let lane = lanes[partition];
        if (lane === undefined) {
          lane = { topic: info.name, partition, writer: new BatchWriter(info), mark: undefined };
          lanes[partition] = lane;
          this.#lanes.push(lane);
        }
        if (lane.mark === undefined) {
          lane.mark = lane.writer.mark();
          this.#moved.push(lane);
        }
        const bytesBefore = lane.writer.bytes;
        lane.writer.append(key, value, timestamp, headers);
        this.bytes += lane.writer.bytes - bytesBefore;
      },
    };
  }
}

import { hasCode } from '../../model/errors.ts';
import { type PartitionOffset, partitionId } from '../../model/record.ts';
import { CommitRefusedError, type PartitionBatches } from '../log.ts';
import { attribute, bufferOf, field, stampChecksum } from '../records/batch-header.ts';
import type { KafkaCluster } from './cluster.ts';
import type { Connections } from './connections.ts';
import { errorCodes, isKafkaError, KafkaError } from './kafka-error.ts';
import type { CoordinatorKind } from './metadata.ts';
import { latest, listOffsets } from './offsets.ts';
import { isRetriable, outageMsMax, retrying, silenceMsMax } from './retry.ts';
import { type PartitionCodes, type Produced, type Producer, produceApi } from './transaction-requests.ts';
import type { Api } from './wire.ts';

const refusals = [
  errorCodes.CORRUPT_MESSAGE,
  errorCodes.MESSAGE_TOO_LARGE,
  errorCodes.INVALID_TOPIC_EXCEPTION,
  errorCodes.RECORD_LIST_TOO_LARGE,
  errorCodes.TOPIC_AUTHORIZATION_FAILED,
  errorCodes.INVALID_TIMESTAMP,
  errorCodes.INVALID_RECORD,
];

/** Sends one producer's requests, through leader and coordinator moves. */
export class ProducerSession {
  readonly #cluster: KafkaCluster;
  readonly #connections: Connections;
  readonly #sequences = new Map<string, number>();
  /** Whether a request was sent twice, so that a copy of it may still be on its way. */
  hasResent = false;

  constructor(cluster: KafkaCluster, connections: Connections) {
    this.#cluster = cluster;
    this.#connections = connections;
  }

  /** `judge` throws at an error code, so that a passing one is retried. */
  ask<Response>(
    kind: CoordinatorKind,
    key: string,
    api: Api<Response>,
    judge: (response: Response) => void,
  ): Promise<Response> {
    const attempt = async (): Promise<Response> => {
      const response = await this.#connections.send(await this.#cluster.coordinator(kind, key), api, silenceMsMax);
      judge(response);
      return response;
    };
    return this.#retrying(attempt, () => this.#cluster.forgetCoordinator(kind, key));
  }

  /** A coordinator calls a missing topic a passing error, which would be retried in vain. */
  async findLeaders(writes: readonly PartitionBatches[]): Promise<void> {
    for (const write of writes) {
      await this.#cluster.leader(write).catch((error: unknown) => {
        if (hasCode(error, 'TOPIC_NOT_FOUND')) throw new CommitRefusedError(write.topic, error.message);
      });
    }
  }

  /** Gives the offset after each partition's records. A request takes one batch per partition, so it goes in rounds. */
  async produce(producer: Producer, writes: readonly PartitionBatches[]): Promise<PartitionOffset[]> {
    const ends = new Map<string, number>();
    for (let round = 0; writes.some(({ batches }) => round < batches.length); round++) {
      const unsent = new Map(
        writes.flatMap((write) => {
          const batch = write.batches[round];
          return batch ? [[partitionId(write), { ...write, batch: this.#stamp(producer, write, batch) }] as const] : [];
        }),
      );
      // The very same bytes go again, which is how the broker knows a repeat.
      const attempt = async (): Promise<void> => {
        const answers = await this.#send(producer, [...unsent.values()]);
        for (const [id, { code, baseOffset }] of answers) {
          if (code !== errorCodes.NONE) continue;
          ends.set(id, baseOffset + (unsent.get(id)?.batch.readInt32BE(field.recordCount) ?? 0));
          unsent.delete(id);
        }
        checkPartitions(answers);
      };
      await this.#retrying(attempt, () => {
        for (const { topic } of unsent.values()) this.#cluster.forgetLeaders(topic);
      });
    }
    const empty = writes.filter(({ batches }) => batches.length === 0);
    const standing = await listOffsets(this.#cluster, this.#connections, empty, latest);
    return writes.map((write) => ({
      topic: write.topic,
      partition: write.partition,
      offset: ends.get(partitionId(write)) ?? (standing[empty.indexOf(write)] as number),
    }));
  }

  async #send(producer: Producer, batches: Parameters<typeof produceApi>[1]): Promise<Produced> {
    const leaders = await Promise.all(batches.map((batch) => this.#cluster.leader(batch)));
    const requests = [...new Set(leaders.map(({ nodeId }) => nodeId))].map((nodeId) =>
      this.#connections.send(
        nodeId,
        produceApi(
          producer,
          batches.filter((_, index) => leaders[index]?.nodeId === nodeId),
        ),
        silenceMsMax,
      ),
    );
    // No request may still be in flight when the caller goes on.
    await Promise.allSettled(requests);
    return new Map((await Promise.all(requests)).flatMap((answers) => [...answers]));
  }

  #stamp({ id, epoch }: Producer, write: PartitionBatches, bytes: Uint8Array): Buffer {
    const batch = bufferOf(bytes);
    const sequence = this.#sequences.get(partitionId(write)) ?? 0;
    this.#sequences.set(partitionId(write), (sequence + batch.readInt32BE(field.recordCount)) % 2 ** 31);
    batch.writeInt16BE(attribute.transactional, field.attributes);
    batch.writeBigInt64BE(id, field.producerId);
    batch.writeInt16BE(epoch, field.producerEpoch);
    batch.writeInt32BE(sequence, field.baseSequence);
    stampChecksum(batch);
    return batch;
  }

  #retrying<Result>(attempt: () => Promise<Result>, forget: () => void): Promise<Result> {
    const onRetry = (error: Error): void => {
      if (isKafkaError(error, errorCodes.CONCURRENT_TRANSACTIONS)) return;
      this.hasResent = true;
      forget();
    };
    return retrying(attempt, { deadlineMs: outageMsMax, signal: this.#cluster.signal, onRetry });
  }
}

/** Throws the gravest of the partitions' errors. */
export function checkPartitions(answers: PartitionCodes): void {
  const failed = [...answers].filter(
    ([, { code }]) => code !== errorCodes.NONE && code !== errorCodes.OPERATION_NOT_ATTEMPTED,
  );
  const gravest = failed.find(([, { code }]) => !isRetriable(new KafkaError(code))) ?? failed[0];
  if (gravest === undefined) return;
  const [id, { code }] = gravest;
  const topic = id.slice(0, id.indexOf(':'));
  const error = new KafkaError(code, id, { operation: 'Write', topic });
  throw isKafkaError(error, ...refusals) ? new CommitRefusedError(topic, error.message) : error;
}

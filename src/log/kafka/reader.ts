import { setMaxListeners } from 'node:events';
import { partitionId } from '../../model/record.ts';
import type { Fetched, Reader, ReadRequest } from '../log.ts';
import type { KafkaCluster } from './cluster.ts';
import { committedBatches, corruptBatch } from './committed-batches.ts';
import type { Connections } from './connections.ts';
import type { FetchAnswer } from './fetch.ts';
import { FetchLane } from './fetch-lane.ts';
import { check, errorCodes, isKafkaError } from './kafka-error.ts';
import { outOfRange } from './offsets.ts';
import { refusal } from './refusal.ts';
import { retrying } from './retry.ts';

const warningIntervalMs = 10_000;

/** Has two sockets to each broker, so that a read that must not wait never queues behind a long poll. */
export class KafkaReader implements Reader {
  readonly #cluster: KafkaCluster;
  readonly #quick: Connections;
  readonly #polling: Connections;
  readonly #lanes = new Map<number, { quick: FetchLane; polling: FetchLane }>();
  /** `bytesMax` counts decompressed bytes. Asking for that many compressed would fetch most of them many times. */
  readonly #compressionRatios = new Map<string, number>();
  #warnedAt = Number.NEGATIVE_INFINITY;

  constructor(cluster: KafkaCluster) {
    this.#cluster = cluster;
    this.#quick = cluster.connections();
    this.#polling = cluster.connections();
  }

  read(request: ReadRequest): Promise<Fetched> {
    const { signal } = request;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = () => reject(signal.reason);
      // Callers share one signal among all their partitions.
      setMaxListeners(0, signal);
      signal.addEventListener('abort', abort, { once: true });
      this.#read(request)
        .finally(() => signal.removeEventListener('abort', abort))
        .then(resolve, reject);
    });
  }

  async #read(request: ReadRequest): Promise<Fetched> {
    const { offset, wait } = request;
    for (let isFirst = true; ; isFirst = false) {
      const answer = await this.#fetch(request, isFirst);
      const { compressionRatio, ...fetched } = await committedBatches(request, answer, request.bytesMax);
      if (fetched.batches.length > 0) this.#compressionRatios.set(partitionId(request), compressionRatio);
      if (fetched.nextOffset > offset || (!wait && offset >= fetched.stableEnd)) return fetched;
    }
  }

  async #fetch(request: ReadRequest, isFirst: boolean): Promise<FetchAnswer> {
    const { topic, partition, offset, wait, signal } = request;
    const share = Math.min(2 * (this.#compressionRatios.get(partitionId(request)) ?? 1), 1);
    const bytesMax = Math.ceil(request.bytesMax * share);
    const attempt = async () => {
      const { nodeId, leaderEpoch } = await this.#cluster.leader(request);
      const { quick, polling } = this.#lanesTo(nodeId);
      // A read that comes during a poll first looks whether its records are there already.
      const lane = isFirst && (!wait || polling.isPolling) ? quick : polling;
      const answer = await lane.fetch({ topic, partition, offset, leaderEpoch, bytesMax }, signal);
      check(answer.code, undefined, { operation: 'Read', topic });
      return answer;
    };

    let failingSince: number | undefined;
    const onRetry = (error: Error) => {
      this.#cluster.forgetLeaders(topic);
      const now = performance.now();
      failingSince ??= now;
      if (now - Math.max(failingSince, this.#warnedAt) < warningIntervalMs) return;
      this.#warnedAt = now;
      this.#cluster.logger.warn({ topic, partition, cause: error.message }, 'cannot read from Kafka; still trying');
    };

    try {
      return await retrying(attempt, { deadlineMs: Number.POSITIVE_INFINITY, signal, onRetry });
    } catch (error) {
      if (isKafkaError(error, errorCodes.OFFSET_OUT_OF_RANGE)) {
        throw await outOfRange(this.#cluster, this.#quick, request);
      }
      if (isKafkaError(error, errorCodes.CORRUPT_MESSAGE)) {
        throw corruptBatch(request, 'the broker finds it damaged; check its disk, or make another replica the leader');
      }
      throw refusal(error, `read topic ${topic}, partition ${partition}`);
    }
  }

  #lanesTo(nodeId: number): { quick: FetchLane; polling: FetchLane } {
    const lanes = this.#lanes.get(nodeId) ?? {
      quick: new FetchLane(this.#quick, nodeId, false),
      polling: new FetchLane(this.#polling, nodeId, true),
    };
    this.#lanes.set(nodeId, lanes);
    return lanes;
  }
}

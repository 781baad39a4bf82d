import { setTimeout as sleep } from 'node:timers/promises';
import { StillwellError } from '../../model/errors.ts';
import { AccessError, errorCodes, isConnectionError, isKafkaError } from './kafka-error.ts';

const retriableCodes = [
  // A new leader may not have heard of its partition yet. `leader` tells when a topic is really gone.
  errorCodes.UNKNOWN_TOPIC_OR_PARTITION,
  errorCodes.LEADER_NOT_AVAILABLE,
  errorCodes.NOT_LEADER_OR_FOLLOWER,
  errorCodes.REQUEST_TIMED_OUT,
  errorCodes.BROKER_NOT_AVAILABLE,
  errorCodes.REPLICA_NOT_AVAILABLE,
  errorCodes.NETWORK_EXCEPTION,
  errorCodes.COORDINATOR_LOAD_IN_PROGRESS,
  errorCodes.COORDINATOR_NOT_AVAILABLE,
  errorCodes.NOT_COORDINATOR,
  errorCodes.NOT_ENOUGH_REPLICAS,
  errorCodes.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
  errorCodes.NOT_CONTROLLER,
  errorCodes.CONCURRENT_TRANSACTIONS,
  errorCodes.KAFKA_STORAGE_ERROR,
  errorCodes.FENCED_LEADER_EPOCH,
  errorCodes.UNKNOWN_LEADER_EPOCH,
  errorCodes.OFFSET_NOT_AVAILABLE,
  errorCodes.UNSTABLE_OFFSET_COMMIT,
  errorCodes.THROTTLING_QUOTA_EXCEEDED,
  errorCodes.UNKNOWN_TOPIC_ID,
  errorCodes.INCONSISTENT_TOPIC_ID,
];

/** Longer than a cluster takes to replace a broker that crashed, which is about 12 s. */
export const outageMsMax = 30_000;
/** A timeout for one attempt that leaves time to ask the successor of a broker that hangs. */
export const silenceMsMax = 12_000;

const pauseMsMin = 2;
const pauseMsMax = 250;

export interface RetryOptions {
  /** How long to go on, from the first attempt. */
  readonly deadlineMs: number;
  readonly signal?: AbortSignal;
  /** Called before each pause: the place to forget a leader or a coordinator. */
  readonly onRetry?: (error: Error) => void;
}

export function isRetriable(error: unknown): error is Error {
  return isConnectionError(error) || isKafkaError(error, ...retriableCodes);
}

/** Repeats `attempt` through lost connections and passing errors. Any other error is thrown as it is. */
export async function retrying<Result>(attempt: () => Promise<Result>, options: RetryOptions): Promise<Result> {
  const { deadlineMs, signal, onRetry } = options;
  const startedAt = performance.now();
  for (let backoffMs = pauseMsMin; ; ) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (!isRetriable(error)) throw error;
      onRetry?.(error);
      if (performance.now() - startedAt >= deadlineMs) throw gaveUp(error, deadlineMs);
      // The last transaction's markers are on their way, which takes milliseconds.
      const brief = isKafkaError(error, errorCodes.CONCURRENT_TRANSACTIONS);
      if (!brief) backoffMs = Math.min(backoffMs * 2, pauseMsMax);
      await sleep(brief ? pauseMsMin : backoffMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}

function gaveUp(cause: Error, deadlineMs: number): StillwellError {
  const remedy = cause instanceof AccessError ? '' : '; check that its brokers are running';
  return new StillwellError(
    'BROKER_UNREACHABLE',
    `Kafka did not serve a request within ${deadlineMs / 1000} s: ${cause.message}${remedy}`,
    { cause },
  );
}

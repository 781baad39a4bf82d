import { hasCode, messageOf, StillwellError } from '../model/errors.ts';
import { bytesOf } from '../model/payload.ts';
import type { Header, LogRecord, PartitionOffset } from '../model/record.ts';
import type { ErrorPolicy } from '../plan/plan.ts';
import type { OutboxTopic } from './outbox.ts';

const reasonLengthMax = 1000;

/** A record that could not be processed, and why. */
export interface Fault {
  readonly place: PartitionOffset;
  readonly error: StillwellError;
}

/** Rethrows what is no record's fault: skipping a record for a failed disk would lose it. */
export function asRecordError(thrown: unknown): StillwellError {
  if (hasCode(thrown, 'STORAGE_FAILED', 'CORRUPT_BATCH')) throw thrown;
  if (thrown instanceof StillwellError) return thrown;
  return new StillwellError('CALLBACK_FAILED', `a callback threw: ${messageOf(thrown)}`, { cause: thrown });
}

/** What the data caused follows its source's policy; what the app's code caused follows the app's. */
export function policyFor(error: StillwellError, source: ErrorPolicy, app: ErrorPolicy): ErrorPolicy {
  return hasCode(error, 'KEY_TOO_LONG', 'INVALID_KEY', 'INVALID_TIMESTAMP', 'RECORD_TOO_LARGE') ? source : app;
}

/** A dead letter keeps the record's bytes and headers. It carries today's time, or retention might take it at once. */
export function writeDeadLetter(topic: OutboxTopic, record: LogRecord, { place, error }: Fault, nowMs: number): void {
  const facts = {
    ...place,
    timestamp: record.timestamp,
    code: error.code,
    reason: error.message.slice(0, reasonLengthMax),
  };
  const headers = Object.entries(facts).map(
    ([name, fact]): Header => ({ key: `stillwell.${name}`, value: bytesOf(String(fact)) }),
  );
  topic.append(topic.keylessPartition, record.key, record.value, nowMs, [...record.headers, ...headers]);
}

export function stoppedAt({ place: { topic, partition, offset }, error }: Fault): StillwellError {
  const message = `stopped at ${topic}:${partition}:${offset}: ${error.message}; mend the app or its error policy, and restart`;
  return new StillwellError(error.code, message, { cause: error.cause });
}

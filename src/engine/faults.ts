import { hasCode, messageOf, StillwellError } from '../model/errors.ts';
import { bytesOf, type Payload } from '../model/payload.ts';
import { type Header, noHeaders, type PartitionOffset } from '../model/record.ts';
import type { ErrorPolicy } from '../plan/plan.ts';
import type { Context } from './context.ts';
import type { Release } from './operator.ts';

const reasonLengthMax = 1000;

/** A record that could not be processed, and why. */
export interface Fault {
  /** What an operator had kept, and released later, has no offset any more. */
  readonly place: PartitionOffset | { readonly store: string; readonly partition: number };
  readonly error: StillwellError;
}

interface Letter {
  readonly key: Payload | null;
  readonly value: Payload | null;
  readonly timestamp: number;
  readonly headers: readonly Header[];
}

/** Rethrows what is no record's fault: skipping a record for a failed disk would lose it. */
export function asRecordError(thrown: unknown): StillwellError {
  if (hasCode(thrown, 'STORAGE_FAILED', 'STORE_DAMAGED', 'CORRUPT_BATCH')) throw thrown;
  if (thrown instanceof StillwellError) return thrown;
  return new StillwellError('CALLBACK_FAILED', `a callback threw: ${messageOf(thrown)}`, { cause: thrown });
}

/** What the data caused follows its source's policy; what the app's code caused follows the app's. */
export function policyFor(error: StillwellError, source: ErrorPolicy, app: ErrorPolicy): ErrorPolicy {
  return hasCode(error, 'KEY_TOO_LONG', 'INVALID_KEY', 'INVALID_TIMESTAMP', 'RECORD_TOO_LARGE') ? source : app;
}

/** A dead letter keeps the record's bytes and headers. It carries today's time, or retention might take it at once. */
export function rejectRecord({ outbox, tally, nowMs, setup }: Context, record: Letter, fault: Fault): void {
  const { place, error } = fault;
  const { deadLetters } = setup.plan.topics;
  const topic = outbox.topic(deadLetters);
  const facts = {
    ...place,
    timestamp: record.timestamp,
    code: error.code,
    reason: error.message.slice(0, reasonLengthMax),
  };
  const headers = Object.entries(facts).map(
    ([name, fact]): Header => ({ key: `stillwell.${name}`, value: bytesOf(String(fact)) }),
  );
  // One that came from there is kept already, and would go round for ever.
  if (!('topic' in place) || place.topic !== deadLetters) {
    topic.append(topic.keylessPartition, record.key, record.value, nowMs, [...record.headers, ...headers]);
  }
  tally.addDeadLetter(fault);
}

export function rejectRelease(
  context: Context,
  store: string,
  release: Omit<Release, 'emit'>,
  error: StillwellError,
): void {
  const { codecs, timestamp, headers = noHeaders } = release;
  const key = release.key === null ? null : (codecs.key?.encodeKey(release.key) ?? null);
  const value = release.value === null ? null : (codecs.value?.encode(release.value) ?? null);
  rejectRecord(
    context,
    { key, value, timestamp, headers },
    { place: { store, partition: context.setup.partition }, error },
  );
}

export function stoppedAt({ place, error }: Fault): StillwellError {
  const at =
    'topic' in place
      ? `${place.topic}:${place.partition}:${place.offset}`
      : `what ${place.store} released on partition ${place.partition}`;
  const message = `stopped at ${at}: ${error.message}; mend the app or its error policy, and restart`;
  return new StillwellError(error.code, message, { cause: error.cause });
}

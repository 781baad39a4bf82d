import { isPlainObject } from '../model/codecs/json-data.ts';
import { StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import type { NewRecord } from '../model/new-record.ts';
import { bytesOf, type Payload } from '../model/payload.ts';
import { type Header, noHeaders } from '../model/record.ts';
import { checkTimestamp, timestampMax } from '../model/timestamp.ts';
import type { Plan, SourcePlan } from '../plan/plan.ts';
import { inMember, quoted, Refusal, refuseTime } from './refusal.ts';

export interface EncodedRecord {
  readonly key: Payload | null;
  readonly value: Payload | null;
  readonly timestamp: number;
  /** False where it got the time of its arrival. */
  readonly hasOwnTime: boolean;
  readonly partition: number | undefined;
  /** What picks its partition, where that is not the whole key. */
  readonly partitionKey?: Payload | undefined;
  readonly partitioner?: SourcePlan['partitioner'];
  readonly headers: readonly Header[];
}

export function sourceOf(plan: Plan, topic: string): SourcePlan {
  const source = plan.sources.get(topic);
  if (source !== undefined) return source;
  const known = [...plan.sources.keys()].join(', ');
  throw new StillwellError('TOPIC_NOT_FOUND', `the app reads no topic ${quoted(topic)}; write to one of: ${known}`);
}

/** Throws a `Refusal` at whatever the app would never take from its topic. `maxFuture` is judged when it is read. */
export function encodeRecord(source: SourcePlan, record: NewRecord, nowMs: number): EncodedRecord {
  const { key = null, value, timestamp = nowMs, partition, headers } = record;
  const encoded = {
    key: encodeKey(source, key),
    value: encodeValue(source, value),
    timestamp: checkOwnTime(timestamp),
    hasOwnTime: record.timestamp !== undefined,
    partition,
    partitionKey: key === null ? undefined : source.key.partitionKey?.(key),
    partitioner: source.partitioner,
    headers: headers === undefined ? noHeaders : encodeHeaders(headers),
  };
  // Last, because a callback may change its arguments. A tombstone keeps the record's own time.
  if (source.timestamp !== undefined && value !== null) {
    try {
      checkTimestamp(source.timestamp(value, key));
    } catch (cause) {
      throw refuseTime(cause);
    }
  }
  return encoded;
}

function encodeKey(source: SourcePlan, key: unknown): Payload | null {
  if (key === null) {
    if (source.kind === 'stream') return null;
    throw new Refusal(['key'], `is missing; ${source.topic} is a table, where every record needs one`);
  }
  const payload = inMember('key', source.key.encodeKey, key);
  const { length } = inMember('key', source.key.order.encode, key);
  if (length <= limits.keyBytesMax) return payload;
  const reason = `takes ${length} bytes, over the limit of ${limits.keyBytesMax}; use a shorter key, or a hash of it`;
  throw new Refusal(['key'], reason, 'KEY_TOO_LONG');
}

function encodeValue(source: SourcePlan, value: unknown): Payload | null {
  if (value === undefined) throw new Refusal(['value'], 'is missing');
  if (value !== null) return inMember('value', source.value.encode, value);
  if (source.kind !== 'stream' || source.value.nullable) return null;
  throw new Refusal(['value'], `is null, which stream ${source.topic} takes only with codec.nullable`);
}

function checkOwnTime(timestamp: number): number {
  if (Number.isInteger(timestamp) && timestamp >= 0 && timestamp <= timestampMax) return timestamp;
  throw new Refusal(['timestamp'], 'must be whole epoch milliseconds, from 1970 to 9999');
}

function encodeHeaders(headers: unknown): Header[] {
  if (!isPlainObject(headers)) throw new Refusal(['headers'], 'must be an object of strings');
  return Object.entries(headers).map(([key, value]) => {
    if (key.isWellFormed() && value === null) return { key, value };
    if (key.isWellFormed() && typeof value === 'string' && value.isWellFormed()) return { key, value: bytesOf(value) };
    throw new Refusal(['headers', key], 'must be well-formed text or null');
  });
}

import { partitionFor } from '../model/partitioner.ts';
import { bytesOf, textOf } from '../model/payload.ts';
import type { Header, LogRecord, PartitionOffset } from '../model/record.ts';
import type { Input } from './input.ts';
import type { Outbox } from './outbox.ts';

const originHeader = 'stillwell.origin';

/**
 * Producers hash keys differently, while a key's state must have one home. Passes a record that a producer put
 * elsewhere on to its home partition, and says whether it did.
 */
export function sendHome(input: Input, record: LogRecord, partition: number, outbox: Outbox): boolean {
  const { detour, key: codec, topic } = input.plan;
  if (detour === undefined || record.key === null || input.key === null) return false;
  const target = outbox.topic(detour);
  if (target.partitions === 1) return false;
  const home = partitionFor(codec.canonical ? record.key : codec.encodeKey(input.key), target.partitions);
  if (home === partition) return false;
  const origin = { key: originHeader, value: bytesOf(`${topic}:${partition}:${record.offset}`) };
  target.append(home, record.key, record.value, input.timestamp, [...record.headers, origin]);
  return true;
}

/** Where a record was first written. */
export function placeOf(input: Input, record: LogRecord, partition: number): PartitionOffset {
  const origin = input.plan.role === 'detour' ? record.headers.at(-1)?.value : undefined;
  if (!origin) return { topic: input.plan.topic, partition, offset: record.offset };
  const [topic = '', from, offset] = textOf(origin).split(':');
  return { topic, partition: Number(from), offset: Number(offset) };
}

/** A record's headers as its producer wrote them. */
export function headersOf(input: Input, record: LogRecord): readonly Header[] {
  return input.plan.role === 'detour' ? record.headers.slice(0, -1) : record.headers;
}

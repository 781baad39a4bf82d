import { homeOf } from '../model/partitioner.ts';
import { bytesOf, textOf } from '../model/payload.ts';
import type { LogRecord, PartitionOffset } from '../model/record.ts';
import type { Context } from './context.ts';
import type { Input } from './input.ts';

const originHeader = 'stillwell.origin';

/**
 * Producers hash keys differently, while a key's state must have one home. Passes a record that a producer put
 * elsewhere on to its home partition, and says whether it did.
 */
export function sendHome(input: Input, record: LogRecord, { outbox, setup: { partition } }: Context): boolean {
  const { detour, key: codec, topic } = input.plan;
  if (detour === undefined || record.key === null || input.key === null) return false;
  const target = outbox.topic(detour);
  if (target.partitions === 1) return false;
  const home = homeOf(input.plan, input.key, target.partitions, codec.canonical ? record.key : undefined);
  if (home === partition) return false;
  const origin = { key: originHeader, value: bytesOf(`${topic}:${partition}:${record.offset}`) };
  target.append(home, record.key, record.value, input.timestamp, [...record.headers, origin]);
  return true;
}

/** Where a record on a detour was first written. Its last header says so. */
export function originOf({ headers }: LogRecord): PartitionOffset {
  const [topic = '', partition, offset] = textOf(headers.at(-1)?.value ?? '').split(':');
  return { topic, partition: Number(partition), offset: Number(offset) };
}

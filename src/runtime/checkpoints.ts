import type { Checkpoint } from '../engine/checkpoint.ts';
import type { PartitionBatches, Reader } from '../log/log.ts';
import { readThrough } from '../log/read-through.ts';
import { BatchWriter } from '../log/records/batch-writer.ts';
import { textOf } from '../model/payload.ts';
import { noHeaders, type TopicPartition } from '../model/record.ts';
import type { InputPlan } from '../plan/plan.ts';
import type { Environment } from './environment.ts';

// Checkpoints have a compacted topic of their own, because Kafka drops an idle group's offsets after a week.
// They are found by input topic and not by task, so they outlive a change in how the app is cut into tasks.

interface Stored {
  readonly partition: number;
  readonly offsets: Record<string, number>;
  readonly registers: Record<string, number>;
}

const firstLookbackOffsets = 64;

function placeOf({ plan, layout }: Environment, partition: number): TopicPartition {
  const topic = plan.topics.checkpoints;
  return { topic, partition: partition % layout.topic(topic).partitions };
}

export function checkpointWrite(
  env: Environment,
  partition: number,
  { offsets, registers }: Checkpoint,
): PartitionBatches {
  const place = placeOf(env, partition);
  const stored: Stored = { partition, offsets: Object.fromEntries(offsets), registers: Object.fromEntries(registers) };
  const writer = new BatchWriter(env.layout.topic(place.topic));
  writer.append(`${[...offsets.keys()].sort().join('+')}:${partition}`, JSON.stringify(stored), Date.now(), noHeaders);
  return { ...place, batches: writer.take() };
}

/** The latest checkpoint of these inputs. Those that have none start where their source says. */
export async function readCheckpoint(
  env: Environment,
  reader: Reader,
  inputs: readonly InputPlan[],
  partition: number,
  signal: AbortSignal,
): Promise<Checkpoint> {
  const place = placeOf(env, partition);
  const [{ start, end } = { start: 0, end: 0 }] = await env.log.ranges([place]);
  const offsets = new Map<string, number>();
  const registers = new Map<string, number>();
  // The last one usually lies near the end, so the search widens from there.
  for (
    let lookback = firstLookbackOffsets, offset = end;
    offset > start && offsets.size < inputs.length;
    lookback *= 16
  ) {
    offset = Math.max(start, end - lookback);
    for await (const { records } of readThrough(reader, { ...place, offset }, end, signal)) {
      for (const { value } of records) {
        const stored = value && (JSON.parse(textOf(value)) as Stored);
        if (stored?.partition !== partition) continue;
        const own = inputs.filter(({ topic }) => Object.hasOwn(stored.offsets, topic));
        for (const { topic } of own) offsets.set(topic, stored.offsets[topic] as number);
        if (own.length > 0) for (const [name, fact] of Object.entries(stored.registers)) registers.set(name, fact);
      }
    }
  }
  for (const { topic } of inputs) {
    if (!offsets.has(topic)) offsets.set(topic, await firstOffset(env, { topic, partition }));
  }
  return { offsets, registers };
}

export async function firstOffset({ plan, log }: Environment, place: TopicPartition): Promise<number> {
  const startAt = plan.sources.get(place.topic)?.startAt ?? 'earliest';
  if (typeof startAt === 'number') return log.offsetAt(place, startAt);
  const [range] = await log.ranges([place]);
  return (startAt === 'latest' ? range?.end : range?.start) ?? 0;
}

import type { Log, TopicInfo, Writer } from '../../log/log.ts';
import { readThrough } from '../../log/read-through.ts';
import { BatchWriter } from '../../log/records/batch-writer.ts';
import { StillwellError } from '../../model/errors.ts';
import { textOf } from '../../model/payload.ts';
import { noHeaders } from '../../model/record.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Shapes } from './shapes.ts';
import type { TopicHistory } from './topic-history.ts';

/** Stands for the records of all internal topics. */
const formatVersion = 1;
const key = 'manifest';

/** What an app's state was built with and from. It is one record, which each start checks and adds to. */
export interface Manifest {
  readonly shapes: Shapes;
  readonly topics: ReadonlyMap<string, TopicHistory>;
}

/** Whoever holds it has the last word, since a claim fences the one before. */
export function claimManifest(plan: Plan, log: Log): Promise<Writer> {
  return log.claim(`${plan.appId}-manifest`);
}

export async function readManifest(plan: Plan, log: Log, signal: AbortSignal): Promise<Manifest> {
  const place = { topic: plan.topics.manifest, partition: 0 };
  let json: string | undefined;
  if ((await log.describe([place.topic])).has(place.topic)) {
    const reader = log.reader();
    const [{ start, end } = { start: 0, end: 0 }] = await log.ranges([place]);
    const { stableEnd } = await reader.read({ ...place, offset: end, bytesMax: 1, wait: false, signal });
    // An instance that died as it wrote would otherwise hold this read up until its transaction timed out.
    if (stableEnd < end) await claimManifest(plan, log);
    for await (const { records } of readThrough(reader, { ...place, offset: start }, end, signal)) {
      for (const record of records) if (record.key && textOf(record.key) === key) json = textOf(record.value ?? '');
    }
  }
  return json ? decode(json, place.topic) : { shapes: {}, topics: new Map() };
}

export async function writeManifest(writer: Writer, topic: TopicInfo, { shapes, topics }: Manifest): Promise<void> {
  const batch = new BatchWriter(topic);
  batch.append(key, JSON.stringify({ format: formatVersion, shapes, topics: [...topics] }), Date.now(), noHeaders);
  await writer.commit({ writes: [{ topic: topic.name, partition: 0, batches: batch.take() }] });
}

function decode(json: string, topic: string): Manifest {
  let format: unknown = 'unknown';
  try {
    const stored = JSON.parse(json) as { format: number; shapes: Shapes; topics: [string, TopicHistory][] };
    if (stored.format === formatVersion) return { shapes: stored.shapes, topics: new Map(stored.topics) };
    format = stored.format;
  } catch {
    // What cannot be read is refused like any other format.
  }
  throw new StillwellError(
    'STATE_MISMATCH',
    `${topic} says that the app's topics have format ${format}, and this Stillwell reads format ${formatVersion}; run the version that wrote them, or start afresh with another app id`,
  );
}

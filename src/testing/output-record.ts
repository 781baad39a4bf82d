import type { GivenCodecs } from '../dsl/flow.ts';
import { codec } from '../model/codecs/index.ts';
import { textOf } from '../model/payload.ts';
import type { SinkNode } from '../plan/nodes.ts';
import type { Plan } from '../plan/plan.ts';
import type { Written } from './simulation.ts';

export interface OutputRecord<K = unknown, V = unknown> {
  readonly topic: string;
  readonly partition: number;
  readonly key: K | null;
  readonly value: V | null;
  readonly timestamp: number;
  readonly headers: Readonly<Record<string, string | null>>;
}

/** The first sink that names a topic, or else the first that may choose it. */
export function sinkOf({ subtopologies, topics }: Plan, topic: string): SinkNode | undefined {
  if (topic === topics.deadLetters) return undefined;
  const sinks = subtopologies.flatMap(({ nodes }) => nodes.filter((node) => node.kind === 'sink'));
  return sinks.find((sink) => sink.topic === topic) ?? sinks.find((sink) => typeof sink.topic !== 'string');
}

/** Decodes with the given codecs, or else with those of the topic's sink. */
export function outputOf(written: Written, plan: Plan, codecs: GivenCodecs): OutputRecord {
  const { topic, partition, timestamp, headers } = written;
  const sink = sinkOf(plan, topic);
  const [key, value] = (['key', 'value'] as const).map((part) => {
    const bytes = written[part];
    return bytes && (codecs[part] ?? sink?.[part] ?? codec.bytes()).restore(bytes);
  });
  const texts = headers.map((header) => [header.key, header.value && textOf(header.value)]);
  return { topic, partition, key, value, timestamp, headers: Object.fromEntries(texts) };
}

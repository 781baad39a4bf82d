import { partitionId, type TopicPartition } from '../../model/record.ts';
import type { WireReader, WireWriter } from './wire.ts';

/** Writes `[topic, [partition, ...]]` in the order given, which decides who gets a fetch's first bytes. */
export function writeByTopic<Item extends TopicPartition>(
  w: WireWriter,
  items: readonly Item[],
  writeRest: (item: Item) => void,
): void {
  const runs: { topic: string; items: Item[] }[] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last?.topic === item.topic) last.items.push(item);
    else runs.push({ topic: item.topic, items: [item] });
  }
  w.array(runs, (run) => {
    w.string(run.topic).array(run.items, (item) => {
      w.int32(item.partition);
      writeRest(item);
    });
    w.tags();
  });
}

/** Reads `[topic, [partition, ...]]` into a map by `partitionId`. */
export function readByTopic<Answer>(r: WireReader, readRest: () => Answer): Map<string, Answer> {
  const answers = new Map<string, Answer>();
  r.array(() => {
    const topic = r.string();
    r.array(() => answers.set(partitionId({ topic, partition: r.int32() }), readRest()));
    r.tags();
  });
  return answers;
}

/** A request may name a partition only once. */
export function distinct<Item extends TopicPartition>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [partitionId(item), item])).values()];
}

/** Brings each topic's partitions together, so that a request names the topic once. */
export function groupedByTopic<Item extends TopicPartition>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => Number(a.topic > b.topic) - Number(a.topic < b.topic));
}

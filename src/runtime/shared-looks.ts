import { partitionId, type TopicPartition } from '../model/record.ts';

type Look<T> = (partitions: readonly TopicPartition[]) => Promise<readonly T[]>;

/** Asks the log about partitions, one request at a time. Those who ask meanwhile share the next, so no answer is older than its call. */
export function sharedLooks<T>(look: Look<T>): Look<T> {
  let underWay: Promise<unknown> = Promise.resolve();
  let next: { readonly wanted: Map<string, TopicPartition>; readonly found: Promise<Map<string, T>> } | undefined;
  return async (partitions) => {
    if (next === undefined) {
      const wanted = new Map<string, TopicPartition>();
      const found = underWay.then(async () => {
        next = undefined;
        const answers = await look([...wanted.values()]);
        return new Map([...wanted.keys()].map((id, index) => [id, answers[index] as T]));
      });
      next = { wanted, found };
      underWay = found.catch(() => {});
    }
    for (const place of partitions) next.wanted.set(partitionId(place), place);
    const found = await next.found;
    return partitions.map((place) => found.get(partitionId(place)) as T);
  };
}

import { ancestorsOf } from './graph.ts';
import type { Node } from './nodes.ts';
import type { InputPlan } from './plan.ts';

/**
 * For each topic that the app reads, the inputs whose records can lead to one on it: its feeders, and those of the
 * app's own sinks to it. A sink that closes a loop is left out, since a wait along a loop would have no end.
 */
export function causesOf(inputs: readonly InputPlan[], nodes: readonly Node[]): Map<string, readonly string[]> {
  const direct = new Map<string, string[]>(inputs.map(({ topic, feeders }) => [topic, [...feeders]]));
  for (const sink of nodes) {
    if (sink.kind !== 'sink' || typeof sink.topic !== 'string') continue;
    const ancestors = ancestorsOf([sink]);
    const writers = inputs.filter(({ node }) => ancestors.has(node)).map(({ topic }) => topic);
    direct.set(sink.topic, [...new Set([...(direct.get(sink.topic) ?? []), ...writers])]);
  }
  const leadsTo = (from: string, to: string): boolean => {
    const found = new Set([to]);
    for (const topic of found) for (const cause of direct.get(topic) ?? []) found.add(cause);
    return found.has(from);
  };
  const internal = new Set(inputs.filter(({ role }) => role !== 'source').map(({ topic }) => topic));
  return new Map(
    [...direct].map(([topic, causes]) => [
      topic,
      internal.has(topic) ? causes : causes.filter((cause) => !leadsTo(topic, cause)),
    ]),
  );
}

import type { Partitioner } from '../model/partitioner.ts';
import { invalidApp } from './names.ts';
import type { Node } from './nodes.ts';

/**
 * The partitioner of each node that takes input. Records that meet by key must agree on it, so within a sub-topology
 * all that feed state follow the source that declares one.
 */
export function partitionersOf(parts: readonly (readonly Node[])[], keyed: ReadonlySet<Node>): Map<Node, Partitioner> {
  const declaredBy = (node: Node): Partitioner | undefined =>
    node.kind === 'source' ? node.source.partitioner : undefined;
  return new Map(
    parts.flatMap((part) => {
      const sources = part.flatMap((node) => (node.kind === 'source' && keyed.has(node) ? [node.source] : []));
      const [first, ...others] = sources.filter(({ partitioner }) => partitioner !== undefined);
      const other = others.find(({ partitioner }) => partitioner !== first?.partitioner);
      if (first && other) {
        const cause = `${first.topic} declares partitioner ${first.partitioner} and ${other.topic} declares ${other.partitioner}`;
        throw invalidApp(`${cause}, but their records must meet by key; keep one, and the other's take a detour`);
      }
      return part.map((node) => [node, (keyed.has(node) ? first?.partitioner : declaredBy(node)) ?? 'murmur2']);
    }),
  );
}

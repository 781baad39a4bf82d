import type { Node } from './nodes.ts';
import type { StoreSpec } from './stores.ts';

/** The given nodes, and all that lead to them: by default, within their sub-topologies. */
export function ancestorsOf(
  nodes: readonly Node[],
  parentsOf = (node: Node): readonly Node[] => node.parents,
): Set<Node> {
  const found = new Set(nodes);
  for (const node of found) for (const parent of parentsOf(node)) found.add(parent);
  return found;
}

/** The nodes whose timestamps reach this one's stream time or its output. A table that is looked up gives none. */
export function timeParentsOf(node: Node): readonly Node[] {
  return node.kind === 'lookup-join' ? node.parents.slice(0, 1) : node.parents;
}

/** As `timeParentsOf`, and on through repartition topics. */
export function timeFeedersOf(node: Node): readonly Node[] {
  return node.kind === 'repartition-in' ? [node.from] : timeParentsOf(node);
}

/** The groups of nodes that pass records to each other or share a store, each in the given order. */
export function connected(nodes: readonly Node[]): Node[][] {
  let parts: Set<Node>[] = [];
  for (const node of nodes) {
    const meets = (other: Node): boolean =>
      node.parents.includes(other) || (node.stores ?? []).some((store) => other.stores?.includes(store));
    const joined = parts.filter((part) => [...part].some(meets));
    parts = [
      ...parts.filter((part) => !joined.includes(part)),
      new Set([node, ...joined.flatMap((part) => [...part])]),
    ];
  }
  const inOrder = parts.map((part) => nodes.filter((node) => part.has(node)));
  return inOrder.sort((a, b) => nodes.indexOf(a[0] as Node) - nodes.indexOf(b[0] as Node));
}

/** The store that holds a table's rows, if it has one. */
export function rowsOf({ stores }: Node): StoreSpec | undefined {
  return stores?.[0]?.kind === 'internal' ? undefined : stores?.[0];
}

/** The store that holds a table's rows, or those that it derives from. */
export function nearestRowsOf(table: Node): StoreSpec {
  return rowsOf(table) ?? nearestRowsOf(table.parents[0] as Node);
}

/** The versioned store that answers for a table. Only filters and mappers with no store pass versions on. */
export function versionedStoreOf(table: Node): StoreSpec | undefined {
  const rows = rowsOf(table);
  if (rows !== undefined) return rows.kind === 'versioned' ? rows : undefined;
  return table.kind === 'table-join' ? undefined : versionedStoreOf(table.parents[0] as Node);
}

/** Whether a table can tell, with each update, the row that it replaces. */
export function knowsOldRows(table: Node): boolean {
  if (rowsOf(table) !== undefined || (table.kind === 'suppress' && table.isFinal)) return true;
  return (table.kind !== 'table-join' || table.hasSteadySides) && table.parents.every(knowsOldRows);
}

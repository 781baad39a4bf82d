import { copierFor } from '../../model/copy.ts';
import { versionedStoreOf } from '../../plan/graph.ts';
import type { TableJoinNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import type { Emit, Lookup, Outlets } from '../operator.ts';
import { materialised } from '../rows/table-rows.ts';
import { joinerFor, standsAlone } from './joiner.ts';

/** The result for a port's row and the other side's, either of which may be null. */
function resultOf(node: TableJoinNode, port: number): (own: unknown, other: unknown, key: unknown) => unknown {
  const join = joinerFor(node, port);
  const [ownStands, otherStands] = [standsAlone(node, port), standsAlone(node, 1 - port)];
  return (own, other, key) => {
    const exists = own === null ? other !== null && otherStands : other !== null || ownStands;
    return exists ? join(own, other, key) : null;
  };
}

/** An update emits the key's current result, or a tombstone, unless it cannot have changed anything. */
export function tableJoin(node: TableJoinNode, context: Context, lookups: readonly Lookup[], outlets: Outlets): Emit[] {
  const { hasSteadySides } = node;
  const emit = materialised(node, context, outlets.emit, !hasSteadySides);
  const computesOld = outlets.needsOld && hasSteadySides && node.stores === undefined;
  return [0, 1].map((port): Emit => {
    const result = resultOf(node, port);
    const lookup = lookups[1 - port] as Lookup;
    const copy = copierFor(node.parents[1 - port]?.value);
    const stands = standsAlone(node, port);
    return (key, value, timestamp, old) => {
      const row = lookup(key);
      if (row === undefined && hasSteadySides && (!stands || (value === null && old === null))) return;
      const other = row?.value ?? null;
      const before = computesOld && old !== undefined ? result(old, copy(other), key) : undefined;
      emit(key, result(value, other, key), Math.max(timestamp, row?.timestamp ?? 0), before);
    };
  });
}

/** A joined table has no versions, so the time of asking only tells which rows have expired. */
export function joinedLookup(node: TableJoinNode, left: Lookup, right: Lookup): Lookup {
  const result = resultOf(node, 0);
  const [leftVersions, rightVersions] = node.parents.map(versionedStoreOf);
  return (key, asOf) => {
    const [own, other] = [left(key, leftVersions ? undefined : asOf), right(key, rightVersions ? undefined : asOf)];
    const value = result(own?.value ?? null, other?.value ?? null, key);
    return value === null ? undefined : { value, timestamp: Math.max(own?.timestamp ?? 0, other?.timestamp ?? 0) };
  };
}

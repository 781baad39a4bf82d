import type { Joiner, Node } from '../../plan/nodes.ts';
import { settled } from '../operator.ts';
import { withOwnKeyLast } from './own-key.ts';

/** The user's joiner, for the values in the order that a port has them: its own first. */
export function joinerFor(node: Node & { readonly joiner: Joiner }, port = 0): Joiner {
  const joiner = withOwnKeyLast(node.joiner, node.key);
  return port === 0
    ? (own, other, key) => settled(joiner(own, other, key), 'a join') ?? null
    : (own, other, key) => settled(joiner(other, own, key), 'a join') ?? null;
}

/** Whether a row or record of this port has a result without a partner. */
export function standsAlone({ join }: { readonly join: string }, port: number): boolean {
  return join === 'outer' || (join === 'left' && port === 0);
}

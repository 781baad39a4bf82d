import { copierFor } from '../model/copy.ts';
import type { Node } from '../plan/nodes.ts';
import type { Context, Emit } from './operator.ts';
import { aggregate } from './operators/aggregate.ts';
import { repartitionOut, sink } from './operators/sink.ts';
import { stateless } from './operators/stateless.ts';
import { table } from './operators/table.ts';

const ignore: Emit = () => {};

/** Builds the operators, children first, and gives each node's receiver. */
export function wire(nodes: readonly Node[], context: Context): ReadonlyMap<Node, Emit> {
  const receivers = new Map<Node, Emit>();
  const childrenOf = (node: Node): Node[] => nodes.filter(({ parents }) => parents.includes(node));

  /** Whether a node, or one below it, may change or keep the objects that it is given. */
  const observes = (node: Node): boolean => {
    if (node.kind === 'sink' || node.kind === 'repartition-out') return false;
    const passesOn = node.kind === 'to-stream' || (node.kind === 'aggregate' && node.fold.kind === 'count');
    return !passesOn || childrenOf(node).some(observes);
  };

  for (const node of nodes.toReversed()) {
    const children = childrenOf(node);
    const outlets = children.map((child, index): Emit => {
      const receive = receivers.get(child) as Emit;
      // Only a second observer needs a copy: a store, or a later branch.
      const isShared = node.stores !== undefined || index < children.length - 1;
      if (!isShared || !observes(child)) return receive;
      const [copyKey, copyValue] = [copierFor(node.key), copierFor(node.value)];
      return (key, value, timestamp) => receive(copyKey(key), copyValue(value), timestamp);
    });
    receivers.set(node, operatorOf(node, context, fanOut(outlets)));
  }
  return receivers;
}

function fanOut(outlets: readonly Emit[]): Emit {
  if (outlets.length <= 1) return outlets[0] ?? ignore;
  return (key, value, timestamp) => {
    for (const outlet of outlets) outlet(key, value, timestamp);
  };
}

function operatorOf(node: Node, context: Context, emit: Emit): Emit {
  switch (node.kind) {
    case 'source':
    case 'repartition-in':
    case 'to-stream':
      return emit;
    case 'filter':
    case 'map':
    case 'map-values':
    case 'select-key':
      return stateless(node, emit);
    case 'table':
      return table(node, context, emit);
    case 'aggregate':
      return aggregate(node, context, emit);
    case 'repartition-out':
      return repartitionOut(node, context);
    case 'sink':
      return sink(node, context);
  }
}

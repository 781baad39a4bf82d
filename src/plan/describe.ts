import { internalTopicsOf } from './compile.ts';
import { internalTopic } from './names.ts';
import type { Node } from './nodes.ts';
import type { Plan, StorePlan, Subtopology } from './plan.ts';

/** The plan as text: each sub-topology's operators as a tree, then the stores and the internal topics. */
export function describePlan(plan: Plan): string {
  const stores = [...plan.stores.values()].filter(({ kind }) => kind !== 'internal');
  const internal = [...internalTopicsOf(plan), plan.topics.deadLetters];
  const sections = [
    [`App ${plan.appId}`],
    ...plan.subtopologies.map((part) => [`Sub-topology ${part.name}`, ...tree(plan, part)]),
    ['Stores', ...stores.map(describeStore)],
    ['Internal topics', ...internal.map((topic) => `  ${topic}`)],
  ];
  return sections.map((lines) => lines.join('\n')).join('\n\n');
}

function tree(plan: Plan, { nodes }: Subtopology): string[] {
  const shown = new Set<Node>();
  const lines = (node: Node, indent: string): string[] => {
    if (shown.has(node)) return [`${indent}${label(plan, node)} (as above)`];
    shown.add(node);
    const children = nodes.filter(({ parents }) => parents.includes(node));
    return [`${indent}${label(plan, node)}`, ...children.flatMap((child) => lines(child, `${indent}  `))];
  };
  return nodes.filter(({ parents }) => parents.length === 0).flatMap((root) => lines(root, '  '));
}

function label({ appId }: Plan, node: Node): string {
  if (node.kind === 'source') return `read ${node.source.topic}`;
  if (node.kind === 'repartition-in') return `read ${internalTopic(appId, node.from.name, 'repartition')}`;
  if (node.kind === 'repartition-out') return `write ${internalTopic(appId, node.name, 'repartition')}`;
  if (node.kind === 'sink') return `write ${typeof node.topic === 'string' ? node.topic : 'a topic chosen by record'}`;
  if (node.kind === 'global-join') return `global-join [${node.table.name}]`;
  const name = 'folds' in node ? node.kind.replace('aggregate', node.folds[0]?.kind ?? '') : node.kind;
  return node.stores?.length ? `${name} [${node.stores.map((store) => store.name).join(', ')}]` : name;
}

function describeStore({ name, kind, key, value, expose }: StorePlan): string {
  return `  ${name}: ${kind}, ${key.name} to ${value.name}${expose ? '' : ', not exposed'}`;
}

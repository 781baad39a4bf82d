import { checkName, internalTopic, invalidApp } from './names.ts';
import type { Node } from './nodes.ts';
import type { ErrorPolicy, InputPlan, Plan, StorePlan, Subtopology } from './plan.ts';

export interface Draft {
  readonly appId: string;
  /** Parents come before their children. */
  readonly nodes: readonly Node[];
  readonly onCallbackError: ErrorPolicy;
}

/** Checks what only the whole app can show, names its topics, and cuts it into sub-topologies. */
export function compile({ appId, nodes, onCallbackError }: Draft): Plan {
  checkName(appId, 'the app id');
  const sources = nodes.flatMap((node) => (node.kind === 'source' ? [node.source] : []));
  if (sources.length === 0) throw invalidApp(`app ${appId} reads nothing; give it a stream() or a table()`);

  const inputs: InputPlan[] = [];
  const stores: StorePlan[] = [];
  const storesOf = new Map<Node, StorePlan[]>();
  const upstream = new Map<Node, readonly InputPlan[]>();
  const stateful = ancestorsOf(nodes.filter((node) => node.stores?.length));
  for (const node of nodes) {
    const own = inputsOf(appId, node, upstream, stateful.has(node));
    const reaching = [...new Set([...own, ...node.parents.flatMap((parent) => upstream.get(parent) ?? [])])];
    const written = (node.stores ?? []).map(
      (store): StorePlan => ({
        ...store,
        partitioner: 'murmur2',
        changelog: internalTopic(appId, store.name, 'changelog'),
        inputs: reaching.map(({ topic }) => topic),
      }),
    );
    upstream.set(node, reaching);
    storesOf.set(node, written);
    inputs.push(...own);
    stores.push(...written);
  }

  const plan: Plan = {
    appId,
    sources: new Map(sources.map((source) => [source.topic, source])),
    stores: new Map(stores.map((store) => [store.name, store])),
    inputs: new Map(inputs.map((input) => [input.topic, input])),
    subtopologies: connected(nodes).map((part): Subtopology => {
      const own = inputs.filter(({ node }) => part.includes(node));
      const [name = ''] = own.flatMap(({ topic, role }) => (role === 'detour' ? [] : [topic])).sort();
      return { name, nodes: part, inputs: own, stores: part.flatMap((node) => storesOf.get(node) ?? []) };
    }),
    sinks: [...new Set(nodes.flatMap((node) => (node.kind === 'sink' ? [node.topic] : [])))],
    onCallbackError,
    topics: {
      checkpoints: `${appId}-checkpoints`,
      deadLetters: `${appId}-dead-letters`,
      receipts: `${appId}-receipts`,
    },
  };
  checkTopics(plan, inputs, stores);
  return plan;
}

function inputsOf(
  appId: string,
  node: Node,
  upstream: ReadonlyMap<Node, readonly InputPlan[]>,
  leadsToState: boolean,
): InputPlan[] {
  if (node.kind === 'source') {
    const { topic, key, value, onError, partitions } = node.source;
    const detour = leadsToState ? internalTopic(appId, topic, 'detour') : undefined;
    const source: InputPlan = { topic, role: 'source', node, key, value, onError, partitions, detour, feeders: [] };
    if (detour === undefined) return [source];
    return [source, { ...source, topic: detour, role: 'detour', detour: undefined, feeders: [topic] }];
  }
  if (node.kind !== 'repartition-in') return [];
  const { name, key, value } = node.from;
  const feeders = upstream.get(node.from) ?? [];
  return [
    {
      topic: internalTopic(appId, name, 'repartition'),
      role: 'repartition',
      node,
      key,
      value,
      onError: feeders.some(({ onError }) => onError === 'stop') ? 'stop' : 'dead-letter',
      partitions: node.partitions,
      detour: undefined,
      feeders: feeders.map(({ topic }) => topic),
    },
  ];
}

/** The given nodes, and all that lead to them within their sub-topologies. */
export function ancestorsOf(nodes: readonly Node[]): Set<Node> {
  const found = new Set(nodes);
  for (const node of found) for (const parent of node.parents) found.add(parent);
  return found;
}

function connected(nodes: readonly Node[]): Node[][] {
  let parts: Set<Node>[] = [];
  for (const node of nodes) {
    const joined = parts.filter((part) => node.parents.some((parent) => part.has(parent)));
    parts = [
      ...parts.filter((part) => !joined.includes(part)),
      new Set([node, ...joined.flatMap((part) => [...part])]),
    ];
  }
  const inOrder = parts.map((part) => nodes.filter((node) => part.has(node)));
  return inOrder.sort((a, b) => nodes.indexOf(a[0] as Node) - nodes.indexOf(b[0] as Node));
}

function checkTopics(plan: Plan, inputs: readonly InputPlan[], stores: readonly StorePlan[]): void {
  // Folders ignore letter case on some systems, and Kafka takes a dot and an underscore for the same.
  const twice = findTwice(
    stores.map(({ name }) => name),
    (name) => name.toLowerCase().replaceAll('.', '_'),
  );
  if (twice) throw invalidApp(`the store name ${twice} is used twice; give each store a name of its own`);

  const readTwice = findTwice(inputs.map(({ topic }) => topic));
  if (readTwice && plan.sources.has(readTwice)) {
    throw invalidApp(`topic ${readTwice} is read twice; declare it once, and use that stream or table in both places`);
  }
  if (readTwice) throw invalidApp(`two repartitions would share topic ${readTwice}; give each a name of its own`);

  const internal = [
    ...inputs.filter(({ role }) => role !== 'source').map(({ topic }) => topic),
    ...stores.map(({ changelog }) => changelog),
    plan.topics.checkpoints,
    plan.topics.receipts,
  ];
  for (const topic of [...internal, plan.topics.deadLetters]) checkName(topic, 'the name of an internal topic');
  const taken = [...plan.sources.keys(), ...plan.sinks].find((topic) => internal.includes(topic));
  if (taken) throw invalidApp(`topic ${taken} is one of the app's internal topics; use another name`);
}

function findTwice(names: readonly string[], normalise = (name: string): string => name): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(normalise(name)).size);
}

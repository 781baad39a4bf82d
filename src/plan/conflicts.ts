import { ancestorsOf, nearestRowsOf, timeFeedersOf } from './graph.ts';
import { checkName, invalidApp } from './names.ts';
import type { Node } from './nodes.ts';
import { type InputPlan, internalTopicsOf, type Plan, type StorePlan } from './plan.ts';

// Parts of an app that are each sound, and cannot be had together.

export function checkTopics(plan: Plan, inputs: readonly InputPlan[], stores: readonly StorePlan[]): void {
  const readTwice = findTwice([...inputs, ...plan.globals.map(({ source }) => source)].map(({ topic }) => topic));
  if (readTwice && plan.sources.has(readTwice)) {
    throw invalidApp(`topic ${readTwice} is read twice; declare it once, and use that stream or table in both places`);
  }
  // Folders ignore letter case on some systems, and Kafka takes a dot and an underscore for the same.
  const twice = findTwice(
    stores.map(({ name }) => name),
    (name) => name.toLowerCase().replaceAll('.', '_'),
  );
  if (twice) throw invalidApp(`the store name ${twice} is used twice; give each store a name of its own`);
  if (readTwice) throw invalidApp(`two repartitions would share topic ${readTwice}; give each a name of its own`);

  const internal = [...internalTopicsOf(plan), plan.topics.idempotency];
  for (const topic of [...internal, plan.topics.deadLetters]) checkName(topic, 'the name of an internal topic');
  const taken = [...plan.sources.keys(), ...plan.sinks].find((topic) => internal.includes(topic));
  if (taken) throw invalidApp(`topic ${taken} is one of the app's internal topics; use another name`);
}

/** They would share the time of their next run, so only one would ever have it. */
export function checkSchedules(nodes: readonly Node[]): void {
  const names = nodes.flatMap((node) =>
    node.kind === 'process' && node.schedules.length > 0 ? (node.name ?? []) : [],
  );
  const twice = findTwice(names);
  if (twice) throw invalidApp(`two processors with schedules are named ${twice}; give each a { name } of its own`);
}

export function checkLateTopics(nodes: readonly Node[]): void {
  for (const sink of nodes) {
    if (sink.kind !== 'sink' || !sink.outlet) continue;
    const feeders = [...ancestorsOf([sink], timeFeedersOf)];
    if (!feeders.some((node) => node.kind === 'source' && node.source.topic === sink.topic)) continue;
    const cause = `the late records of ${nearestRowsOf(sink).name} would come back from topic ${sink.topic} for ever`;
    throw invalidApp(`${cause}; send them to another topic`);
  }
}

function findTwice(names: readonly string[], normalise = (name: string): string => name): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(normalise(name)).size);
}

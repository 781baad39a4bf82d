import { StillwellError } from '../../model/errors.ts';
import type { Partitioner } from '../../model/partitioner.ts';
import type { Node, Windows } from '../../plan/nodes.ts';
import type { InputPlan, Plan, StorePlan } from '../../plan/plan.ts';
import { type CodecShape, codecChange, mergeCodecs, shapeOfCodec } from './codec-shape.ts';

/** What gives a store's rows, or a repartition topic's records, their meaning. */
export interface Shape {
  /** Its kind and its windows, in words that must stay the same. */
  readonly holds: string;
  readonly key: CodecShape;
  readonly value: CodecShape;
  readonly version: number;
  readonly partitioner: Partitioner;
}

/** By `store NAME` or `topic NAME`. */
export type Shapes = Readonly<Record<string, Shape>>;

const operatorState = "an operator's own state";
const records = 'records';
const unversioned = [records, 'global rows', 'versioned rows'];

export function shapesOf(plan: Plan): Shapes {
  const nodes = plan.subtopologies.flatMap((part) => part.nodes);
  const shapeOf = (holds: string, { key, value, partitioner }: StorePlan | InputPlan, version: number): Shape => ({
    holds,
    key: shapeOfCodec(key),
    value: shapeOfCodec(value),
    version,
    partitioner,
  });
  const repartitions = [...plan.inputs.values()].filter(({ role }) => role === 'repartition');
  return Object.fromEntries([
    ...[...plan.stores.values()].map((it) => [`store ${it.name}`, shapeOf(contentOf(it, nodes), it, it.version)]),
    ...repartitions.map((input) => [`topic ${input.topic}`, shapeOf(records, input, 1)]),
  ]);
}

/** Gives all shapes as they will be once the app has run, or refuses an app that could not read what is stored. */
export function mergeShapes(stored: Shapes, wanted: Shapes): Shapes {
  const merged = Object.entries(wanted).map(([subject, shape]): [string, Shape] => {
    const before = stored[subject];
    const misfit = before && misfitOf(before, shape);
    if (misfit) throw new StillwellError('STATE_MISMATCH', `${subject} ${misfit}`);
    const value = mergeCodecs(before?.version === shape.version ? before.value : undefined, shape.value);
    return [subject, { ...shape, key: mergeCodecs(before?.key, shape.key), value }];
  });
  return { ...stored, ...Object.fromEntries(merged) };
}

function misfitOf(stored: Shape, wanted: Shape): string | undefined {
  const renamed = wanted.holds === records ? 'give its step a new name once it is read through' : 'give it a new name';
  const remedy = `change that back, or ${renamed}`;
  if (stored.holds !== wanted.holds) return `holds ${stored.holds}, and the app now wants ${wanted.holds}; ${remedy}`;
  if (wanted.version < stored.version) {
    return `is at version ${stored.version}, and the app has version ${wanted.version}; run the newer app, or ${renamed}`;
  }
  // One copy has all of a global table, wherever its keys lie.
  if (stored.partitioner !== wanted.partitioner && wanted.holds !== 'global rows') {
    return `has its keys placed by ${stored.partitioner}, and the app now declares ${wanted.partitioner}; ${remedy}`;
  }
  const ofKey = codecChange(stored.key, wanted.key, true);
  if (ofKey) return `has another key than before: ${ofKey}; ${remedy}`;

  const ofValue = codecChange(stored.value, wanted.value, false);
  const isSameCodec = stored.value.name === wanted.value.name;
  if (!ofValue || (isSameCodec && wanted.version > stored.version)) return undefined;
  const canMigrate = isSameCodec && stored.value.name !== 'fields' && !unversioned.includes(wanted.holds);
  return `has another value than before: ${ofValue}; ${canMigrate ? 'raise its version and give it a migrate, ' : ''}${remedy}`;
}

function contentOf({ name, kind, windows }: StorePlan, nodes: readonly Node[]): string {
  const owner = nodes.find((node) => node.stores?.some((store) => store.name === name));
  if (owner?.kind === 'stream-join') return `a join from ${owner.beforeMs}ms before to ${owner.afterMs}ms after`;
  if (kind === 'internal') return operatorState;
  if (windows === undefined) return `${kind} rows`;
  if (owner?.kind === 'window-aggregate') return describeWindows(owner.windows);
  return windows.sizeMs === undefined ? 'sessions' : `windows of ${windows.sizeMs}ms`;
}

function describeWindows(windows: Windows): string {
  if (windows.kind === 'session') return `sessions with a gap of ${windows.gapMs}ms`;
  if (windows.kind === 'sliding') return `sliding windows of ${windows.sizeMs}ms`;
  return `windows of ${windows.sizeMs}ms, one every ${windows.advanceMs}ms`;
}

import { bytesOf, textOf } from '../model/payload.ts';
import type { Environment } from './environment.ts';

/** What the group must know of a sub-topology, so that its leader need not run the same version of the app. */
export interface Shape {
  readonly name: string;
  readonly tasks: number;
  readonly topics: readonly (readonly [topic: string, partitions: number])[];
  readonly stores: readonly string[];
}

/** What a member says when it joins. Whoever may describe the group can read it. */
export interface MemberData {
  readonly url: string;
  /** Tells this process from others that have had its address. */
  readonly incarnation: string;
  readonly writerIds: readonly string[];
  readonly startedAtMs: number;
  readonly shapes: readonly Shape[];
  /** The tasks that it may still commit for. */
  readonly owned: readonly string[];
  /** The tasks whose stores it has on disk. */
  readonly local: readonly string[];
}

export interface AssignmentData {
  readonly active: readonly string[];
}

export function shapesOf({ plan, layout }: Environment): Shape[] {
  return plan.subtopologies.map((part) => ({
    name: part.name,
    tasks: layout.taskCount(part),
    topics: part.inputs.map(({ topic }) => [topic, layout.topic(topic).partitions] as const),
    stores: part.stores.map(({ name }) => name),
  }));
}

export function taskId(subtopology: string, partition: number): string {
  return `${subtopology}:${partition}`;
}

export function parseTaskId(id: string): { readonly name: string; readonly partition: number } {
  const [name = '', partition] = id.split(':');
  return { name, partition: Number(partition) };
}

export function tasksOf({ name, tasks }: Shape): string[] {
  return Array.from({ length: tasks }, (_, partition) => taskId(name, partition));
}

export function encodeData(data: MemberData | AssignmentData): Uint8Array {
  return bytesOf(JSON.stringify(data));
}

export function decodeData<T extends MemberData | AssignmentData>(bytes: Uint8Array): T {
  return JSON.parse(textOf(bytes)) as T;
}

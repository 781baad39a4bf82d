import type { Checkpoint } from '../engine/checkpoint.ts';
import type { Task } from '../engine/task.ts';
import { StillwellError } from '../model/errors.ts';
import type { StorePlan } from '../plan/plan.ts';

// A store's keys mean something only under the layout that wrote them, so checkpoints name it, in a register's name.

function shapeOf({ kind, key, windows }: StorePlan): string {
  if (kind === 'internal') return "an operator's own state";
  if (windows === undefined) return `rows by ${key.name} key`;
  return `${windows.sizeMs === undefined ? 'sessions' : `windows of ${windows.sizeMs}ms`} by ${key.name} key`;
}

const prefixOf = ({ name }: StorePlan): string => `shape:${name}:`;

export function noteShapes(task: Task): void {
  for (const store of task.stores.keys()) task.note(prefixOf(store) + shapeOf(store), 1);
}

export function checkShapes(stores: readonly StorePlan[], { registers }: Checkpoint): void {
  for (const store of stores) {
    const prefix = prefixOf(store);
    if (registers.has(prefix + shapeOf(store))) continue;
    const stored = [...registers.keys()].find((name) => name.startsWith(prefix))?.slice(prefix.length);
    if (stored === undefined) continue;
    throw new StillwellError(
      'STATE_MISMATCH',
      `store ${store.name} holds ${stored}, and the app now wants ${shapeOf(store)}; give it a new name, or change it back`,
    );
  }
}

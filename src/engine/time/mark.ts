import type { TopicInfo } from '../../log/log.ts';
import { bytesOf, textOf } from '../../model/payload.ts';
import type { Header, LogRecord } from '../../model/record.ts';
import type { InputPlan, Plan } from '../../plan/plan.ts';
import type { Register } from '../checkpoint.ts';
import type { Context } from '../context.ts';

// Upstream tasks work through a backlog at different speeds, so the fastest would close windows downstream before the
// others' records arrive. Each therefore tells every partition of a timed internal topic how far it has come.

export interface Mark {
  readonly from: number;
  /** If its partitions are each in time order, it has nothing older left to send. */
  readonly time: number;
  /** How far it has read each of the topic's feeders. */
  readonly offsets: Readonly<Record<string, number>>;
  /** Whether it is waiting for an upstream task of its own. */
  readonly isHeld: boolean;
}

const markHeader = 'stillwell.mark';

export function markHeaders(mark: Mark): Header[] {
  return [{ key: markHeader, value: bytesOf(JSON.stringify(mark)) }];
}

/** A mark has no key, and this one header. */
export function markOf({ key, headers }: LogRecord): Mark | undefined {
  const value = key === null && headers[0]?.key === markHeader ? headers[0].value : null;
  return value ? JSON.parse(textOf(value)) : undefined;
}

/** So that a user's record cannot pass for a mark. */
export function withoutMarks(headers: readonly Header[]): readonly Header[] {
  return headers.filter(({ key }) => key !== markHeader);
}

export function upstreamCount({ feeders }: InputPlan, topics: ReadonlyMap<string, TopicInfo>): number {
  return Math.max(0, ...feeders.map((topic) => (topics.get(topic) as TopicInfo).partitions));
}

/** A single line of upstream tasks scrambles nothing, and needs no marks. */
export function isMarked(input: InputPlan, plan: Plan, topics: ReadonlyMap<string, TopicInfo>): boolean {
  if (input.marks === undefined) return false;
  const isFedScrambled = input.feeders.some((topic) => isMarked(plan.inputs.get(topic) as InputPlan, plan, topics));
  return isFedScrambled || upstreamCount(input, topics) > 1;
}

/** Most detours never carry a record. Marks start on one, and hold time back, once a task has seen it in use. */
export function inUse({ registers }: Context, { topic, role }: InputPlan): Register {
  return role === 'detour' ? registers.get(`in-use:${topic}`, 0) : { value: 1 };
}

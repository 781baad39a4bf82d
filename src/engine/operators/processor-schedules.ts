import type { ProcessNode, Schedule } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import type { Emit } from '../operator.ts';

/** By event time, a schedule first runs at the first record; by the wall clock, one period after it is first seen. */
export function addSchedules(
  node: ProcessNode,
  context: Context,
  streamTime: () => number,
  run: (schedule: Schedule, time: number) => void,
): void {
  for (const [index, schedule] of node.schedules.entries()) {
    const { everyMs, by } = schedule;
    const isByWall = by === 'wall-clock';
    const now = isByWall ? (): number => context.nowMs : streamTime;
    const register = `schedule:${node.name}:${index}:${by}:${everyMs}`;
    const next = context.registers.get(register, isByWall ? now() + everyMs : 0);
    const emit: Emit = (_key, _value, time) => run(schedule, time);
    context.chores.push({
      owner: node.name as string,
      ...(isByWall && { wakeAtMs: () => next.value }),
      isDue: () => now() >= next.value,
      step() {
        // Runs that were missed are not made up.
        next.value += (Math.floor((now() - next.value) / everyMs) + 1) * everyMs;
        return { emit, codecs: node, key: null, value: null, timestamp: now() };
      },
    });
  }
}

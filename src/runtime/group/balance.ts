import { type Shape, tasksOf } from './member-data.ts';
import { cheapest, type Seat } from './seat.ts';

interface Share {
  readonly seat: Seat;
  /** Its tasks, for each sub-topology. */
  readonly tasks: string[][];
  total: number;
}

/**
 * Where each task should end up: even within each sub-topology and overall, and moving as few as that allows.
 * Only `takers` get tasks that they do not own. `keepers` may hold on to theirs.
 */
export function balance(
  shapes: readonly Shape[],
  takers: readonly Seat[],
  keepers: readonly Seat[],
): Map<string, Seat> {
  const shares = [...takers, ...keepers].map((seat): Share => ({ seat, tasks: shapes.map(() => []), total: 0 }));
  const open = shares.slice(0, takers.length);
  seatTasks(shapes, shares, open);
  for (const part of shapes.keys()) level(shares, open, (share) => countOf(share, part), [part]);
  level(shares, open, (share) => share.total, [...shapes.keys()]);
  return new Map(shares.flatMap(({ seat, tasks }) => tasks.flat().map((task) => [task, seat] as const)));
}

/** Tasks stay with their owners. The others go where their state is, if there is room, or else to the least busy. */
function seatTasks(shapes: readonly Shape[], shares: readonly Share[], open: readonly Share[]): void {
  const owners = new Map(shares.flatMap((share) => [...share.seat.owned].map((task) => [task, share] as const)));
  let free = shapes.flatMap((shape, part) => tasksOf(shape).map((task) => ({ part, task })));
  const place = (choicesOf: (task: string, part: number) => readonly Share[]): void => {
    free = free.filter(({ part, task }) => {
      const chosen = cheapest(choicesOf(task, part), (share) => [countOf(share, part), share.total]);
      if (chosen) give(chosen, part, task);
      return chosen === undefined;
    });
  };
  place((task) => [owners.get(task) ?? []].flat());
  for (const warmth of [2, 1]) {
    place((task, part) => {
      const fair = Math.ceil((shapes[part] as Shape).tasks / shares.length);
      return open.filter((share) => share.seat.warmth(task) === warmth && countOf(share, part) < fair);
    });
  }
  place(() => open);
}

/** Moves tasks of `parts` from the busiest to the least busy, without unsettling any one sub-topology. */
function level(
  shares: readonly Share[],
  open: readonly Share[],
  load: (share: Share) => number,
  parts: readonly number[],
): void {
  for (;;) {
    const most = Math.max(...shares.map(load));
    const takers = open.filter((to) => most - load(to) > 1);
    const givers = shares.filter((from) => load(from) === most);
    const move = cheapest(movesBetween(givers, takers, parts), ({ from, to, task }) => [
      // Moving a running task costs most, then leaving state behind.
      8 * Number(from.seat.owned.has(task)) + from.seat.warmth(task) - 2 * to.seat.warmth(task),
      load(to),
      to.total - from.total,
    ]);
    if (move === undefined) return;
    const { from, to, part, task } = move;
    from.tasks[part] = from.tasks[part]?.filter((other) => other !== task) ?? [];
    from.total--;
    give(to, part, task);
  }
}

function* movesBetween(givers: readonly Share[], takers: readonly Share[], parts: readonly number[]) {
  for (const from of givers) {
    for (const to of takers) {
      for (const part of parts.filter((part) => countOf(from, part) > countOf(to, part))) {
        for (const task of from.tasks[part] ?? []) yield { from, to, part, task };
      }
    }
  }
}

function countOf(share: Share, part: number): number {
  return share.tasks[part]?.length ?? 0;
}

function give(share: Share, part: number, task: string): void {
  share.tasks[part]?.push(task);
  share.total++;
}

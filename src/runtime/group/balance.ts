import { type Shape, tasksOf } from './member-data.ts';
import { cheapest, type Seat } from './seat.ts';

interface Share {
  readonly seat: Seat;
  /** Its tasks, for each sub-topology. */
  readonly tasks: string[][];
  total: number;
}

interface Field {
  readonly shares: readonly Share[];
  /** Those that may take tasks. */
  readonly open: readonly Share[];
  /** By task, those of them that have state of it. */
  readonly holders: ReadonlyMap<string, readonly Share[]>;
}

interface Move {
  readonly from: Share;
  readonly to: Share;
  readonly part: number;
  readonly task: string;
  readonly cost: number;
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
  const holders = new Map<string, Share[]>();
  for (const share of open) {
    const { owned, warm, local } = share.seat.member;
    for (const task of [...owned, ...warm, ...local]) holders.set(task, [...(holders.get(task) ?? []), share]);
  }
  const field = { shares, open, holders };
  for (const part of shapes.keys()) level(field, (share) => countOf(share, part), [part]);
  level(field, (share) => share.total, [...shapes.keys()]);
  return new Map(shares.flatMap(({ seat, tasks }) => tasks.flat().map((task) => [task, seat] as const)));
}

/** Tasks stay with their owners. The others go where their state is, if there is room, or else to the least busy. */
function seatTasks(shapes: readonly Shape[], shares: readonly Share[], open: readonly Share[]): void {
  const runBy = ({ seat }: Share): string[] => [...seat.owned].filter((task) => !seat.member.halted.includes(task));
  const owners = new Map(shares.flatMap((share) => runBy(share).map((task) => [task, share] as const)));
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
function level({ shares, open, holders }: Field, load: (share: Share) => number, parts: readonly number[]): void {
  for (;;) {
    const most = Math.max(...shares.map(load));
    const idlest = cheapest(open, (share) => [load(share), share.total]) as Share;
    if (most - load(idlest) <= 1) return;
    let best: Move | undefined;
    const weigh = (from: Share, to: Share, part: number, task: string): void => {
      if (most - load(to) <= 1 || countOf(from, part) <= countOf(to, part)) return;
      // Moving a running task costs most, then leaving state behind.
      const cost = 8 * Number(from.seat.owned.has(task)) + from.seat.warmth(task) - 2 * to.seat.warmth(task);
      const gain = best ? best.cost - cost || load(best.to) - load(to) || from.total - best.from.total : 1;
      if (gain > 0) best = { from, to, part, task, cost };
    };
    // The leader must not stall, so a task is weighed only against the idlest and those that have its state.
    for (const from of shares.filter((share) => load(share) === most)) {
      for (const part of parts) {
        for (const task of from.tasks[part] ?? []) {
          weigh(from, idlest, part, task);
          for (const to of holders.get(task) ?? []) weigh(from, to, part, task);
        }
      }
    }
    const { from, to, part, task } = best as Move;
    from.tasks[part] = from.tasks[part]?.filter((other) => other !== task) ?? [];
    from.total--;
    give(to, part, task);
  }
}

function countOf(share: Share, part: number): number {
  return share.tasks[part]?.length ?? 0;
}

function give(share: Share, part: number, task: string): void {
  share.tasks[part]?.push(task);
  share.total++;
}

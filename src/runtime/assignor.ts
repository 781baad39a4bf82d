import { type MemberData, type Shape, tasksOf } from './member-data.ts';

type Candidate = Pick<MemberData, 'startedAtMs' | 'shapes' | 'owned' | 'local'>;

interface Seat {
  readonly id: string;
  readonly owned: ReadonlySet<string>;
  readonly local: ReadonlySet<string>;
  /** Its tasks, for each sub-topology. */
  readonly tasks: string[][];
  total: number;
}

/**
 * Gives each member's tasks: even within each sub-topology and overall, and moving as few as that allows.
 * A task that moves is left out until its owner has let go of it and joined again, so it never has two.
 */
export function assignTasks(members: ReadonlyMap<string, Candidate>): Map<string, string[]> {
  const all = [...members].sort(([a], [b]) => (a < b ? -1 : 1));
  const assigned = new Map(all.map(([id]): [string, string[]] => [id, []]));
  // Two versions of an app may cut the same input into different tasks, so only the one started last runs.
  const { shapes } = all.reduce((a, b) => (b[1].startedAtMs > a[1].startedAtMs ? b : a))[1];
  const current = all.filter(([, member]) => JSON.stringify(member.shapes) === JSON.stringify(shapes));
  if (all.some((entry) => entry[1].owned.length > 0 && !current.includes(entry))) return assigned;

  const seats = current.map(
    ([id, { owned, local }]): Seat => ({
      id,
      owned: new Set(owned),
      local: new Set(local),
      tasks: shapes.map(() => []),
      total: 0,
    }),
  );
  const owners = new Map(seats.flatMap((seat) => [...seat.owned].map((task) => [task, seat] as const)));
  seatTasks(shapes, seats, owners);
  for (const part of shapes.keys()) level(seats, (seat) => countOf(seat, part), [part]);
  level(seats, (seat) => seat.total, [...shapes.keys()]);

  for (const seat of seats)
    assigned.set(
      seat.id,
      seat.tasks
        .flat()
        .filter((task) => (owners.get(task) ?? seat) === seat)
        .sort(),
    );
  return assigned;
}

/** Tasks stay with their owners. The others go where their state is, if there is room, or else to the least busy. */
function seatTasks(shapes: readonly Shape[], seats: readonly Seat[], owners: ReadonlyMap<string, Seat>): void {
  const free: [part: number, task: string][] = [];
  for (const [part, shape] of shapes.entries()) {
    for (const task of tasksOf(shape)) {
      const owner = owners.get(task);
      if (owner) give(owner, part, task);
      else free.push([part, task]);
    }
  }
  const homeless = free.filter(([part, task]) => {
    const share = Math.ceil((shapes[part] as Shape).tasks / seats.length);
    const warm = seats.filter((seat) => seat.local.has(task) && countOf(seat, part) < share);
    if (warm.length > 0) give(leastBusy(warm, part), part, task);
    return warm.length === 0;
  });
  for (const [part, task] of homeless) give(leastBusy(seats, part), part, task);
}

/** Moves tasks of `parts` from the busiest to the least busy, without unsettling any one sub-topology. */
function level(seats: readonly Seat[], load: (seat: Seat) => number, parts: readonly number[]): void {
  for (;;) {
    const byLoad = seats.toSorted((a, b) => load(a) - load(b) || a.total - b.total);
    const [least, most] = [load(byLoad[0] as Seat), load(byLoad.at(-1) as Seat)];
    if (most - least <= 1) return;
    const moves = byLoad
      .toReversed()
      .filter((from) => load(from) === most)
      .flatMap((from) => byLoad.flatMap((to) => (most - load(to) > 1 ? movesBetween(from, to, parts) : [])));
    const { from, to, part, task } = moves.reduce((a, b) => (b.cost < a.cost ? b : a));
    from.tasks[part] = from.tasks[part]?.filter((other) => other !== task) ?? [];
    from.total--;
    give(to, part, task);
  }
}

function movesBetween(from: Seat, to: Seat, parts: readonly number[]) {
  // Moving a running task costs most, then leaving state behind.
  const costOf = (task: string): number =>
    4 * Number(from.owned.has(task)) + Number(from.local.has(task)) - 2 * Number(to.local.has(task));
  return parts
    .filter((part) => countOf(from, part) > countOf(to, part))
    .flatMap((part) => (from.tasks[part] ?? []).map((task) => ({ from, to, part, task, cost: costOf(task) })));
}

function leastBusy(seats: readonly Seat[], part: number): Seat {
  return seats.reduce((a, b) => ((countOf(b, part) - countOf(a, part) || b.total - a.total) < 0 ? b : a));
}

function countOf(seat: Seat, part: number): number {
  return seat.tasks[part]?.length ?? 0;
}

function give(seat: Seat, part: number, task: string): void {
  seat.tasks[part]?.push(task);
  seat.total++;
}

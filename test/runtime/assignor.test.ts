import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignTasks } from '../../src/runtime/assignor.ts';
import { tasksOf } from '../../src/runtime/member-data.ts';

const shapesOf = (counts) => counts.map((tasks, n) => ({ name: `part${n}`, tasks, topics: [], stores: [] }));
const joining = (shapes, startedAtMs = 0, local = []) => ({ startedAtMs, shapes, owned: [], local });
const spreadOf = (counts) => Math.max(...counts) - Math.min(...counts);
const ownedBy = (members) => [...members.values()].map(({ owned }) => owned);

/** Rebalances as the group does: again whenever a member has let go of a task. Counts the rounds and the moves. */
function settle(members) {
  for (let rounds = 1, moves = 0; rounds < 20; rounds++) {
    const assigned = assignTasks(members);
    const all = [...assigned.values()].flat();
    expect(new Set(all).size).toBe(all.length);
    const heldElsewhere = [...members].flatMap(([id, { owned }]) =>
      owned.filter((task) => all.includes(task) && !assigned.get(id).includes(task)),
    );
    expect(heldElsewhere).toEqual([]);
    const movesBefore = moves;
    for (const [id, member] of members) {
      moves += member.owned.filter((task) => !assigned.get(id).includes(task)).length;
      member.local = [...new Set([...member.local, ...member.owned])].filter((t) => !assigned.get(id).includes(t));
      member.owned = assigned.get(id);
    }
    if (moves === movesBefore) return { rounds, moves };
  }
  throw new Error('the group does not settle');
}

const counts = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 4 });
/** Each entry lists the members that are in the group from then on. */
const history = fc.array(fc.subarray([...'abcdefg'], { minLength: 1 }), { minLength: 1, maxLength: 8 });

function forEachChange(check) {
  const property = fc.property(counts, history, (sizes, groups) => {
    const shapes = shapesOf(sizes);
    const known = new Map();
    for (const ids of groups) {
      for (const [id, { owned, local }] of known) {
        if (!ids.includes(id)) known.set(id, joining(shapes, 0, [...local, ...owned]));
      }
      for (const id of ids) known.set(id, known.get(id) ?? joining(shapes));
      const members = new Map(ids.map((id) => [id, known.get(id)]));
      check({ shapes, members, ...settle(members) });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
}

test('every task gets one owner, evenly overall and within each sub-topology, and then nothing moves', () => {
  forEachChange(({ shapes, members }) => {
    const owned = ownedBy(members);
    expect(owned.flat().sort()).toEqual(shapes.flatMap(tasksOf).sort());
    expect(spreadOf(owned.map((tasks) => tasks.length))).toBeLessThanOrEqual(1);
    for (const { name } of shapes) {
      expect(spreadOf(owned.map((tasks) => tasks.filter((id) => id.startsWith(name)).length))).toBeLessThanOrEqual(1);
    }
    expect(settle(members)).toEqual({ rounds: 1, moves: 0 });
  });
});

test('a change settles in few rounds', () => {
  forEachChange(({ rounds }) => expect(rounds).toBeLessThanOrEqual(3));
});

test('a new member takes only its share, and when it leaves no other task moves', () => {
  const property = fc.property(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 6 }), (tasks, size) => {
    const shapes = shapesOf([tasks]);
    const members = new Map(Array.from({ length: size }, (_, n) => [`m${n}`, joining(shapes)]));
    settle(members);
    members.set('new', joining(shapes));
    expect(settle(members).moves).toBe(Math.floor(tasks / (size + 1)));
    members.delete('new');
    expect(settle(members)).toEqual({ rounds: 1, moves: 0 });
  });
  fc.assert(property, { seed: 2 });
});

test('after a full restart, under new member ids, tasks go back to their state', () => {
  const property = fc.property(counts, fc.integer({ min: 1, max: 6 }), (sizes, size) => {
    const shapes = shapesOf(sizes);
    const before = new Map(Array.from({ length: size }, (_, n) => [`m${n}`, joining(shapes)]));
    settle(before);
    const after = new Map(ownedBy(before).map((local, n) => [`m${9 - n}`, joining(shapes, 0, local)]));
    settle(after);
    expect(ownedBy(after)).toEqual(ownedBy(before));
  });
  fc.assert(property, { seed: 3 });
});

test('of two versions only the one started last runs, and not before the other has let go', () => {
  const [old, next] = [shapesOf([4]), shapesOf([4, 2])];
  const members = new Map(['a', 'c'].map((id) => [id, joining(old, 1)]));
  settle(members);
  members.set('b', joining(next, 2));
  expect([...assignTasks(members).values()].flat()).toEqual([]);
  settle(members);
  expect(ownedBy(members)).toEqual([[], [], next.flatMap(tasksOf)]);
  members.delete('b');
  settle(members);
  expect(ownedBy(members).flat().sort()).toEqual(old.flatMap(tasksOf));
});

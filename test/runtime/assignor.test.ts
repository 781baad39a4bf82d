import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignTasks } from '../../src/runtime/group/assignor.ts';
import { tasksOf } from '../../src/runtime/group/member-data.ts';

const shapesOf = (counts) =>
  counts.map((tasks, n) => ({ name: `part${n}`, tasks, topics: [], stores: [[`store${n}`, 1]] }));
const joining = (shapes, more = {}) => ({
  startedAtMs: 0,
  shapes,
  standbys: 1,
  isLeaving: false,
  halted: [],
  owned: [],
  warm: [],
  local: [],
  ...more,
});
const groupOf = (ids, shapes, more = () => ({})) => new Map([...ids].map((id) => [id, joining(shapes, more(id))]));
const spreadOf = (counts) => Math.max(...counts) - Math.min(...counts);
const ownedBy = (members) => [...members.values()].map(({ owned }) => owned);
const copiesOf = (members, task) =>
  [...members.values()].filter(({ owned, warm }) => owned.includes(task) || warm.includes(task));

/** One rebalance, held to the rules of each. Standbys are warm by the next, unless `warms` is false. */
function rebalance(members, warms = true) {
  const assigned = assignTasks(members);
  const all = [...assigned.values()].flatMap(({ active }) => active);
  expect(new Set(all).size).toBe(all.length);
  const owners = new Set(ownedBy(members).flat());
  let moves = 0;
  let isAwaited = false;
  for (const [id, member] of members) {
    const { active, standby, awaited } = assigned.get(id);
    expect(
      active.filter((task) => standby.includes(task) || (owners.has(task) && !member.owned.includes(task))),
    ).toEqual([]);
    moves += member.owned.filter((task) => !active.includes(task)).length;
    isAwaited ||= awaited.length > 0;
    const had = [...member.owned, ...member.warm];
    member.warm = standby.filter((task) => warms || had.includes(task));
    member.owned = active;
    member.local = [...new Set([...member.local, ...had])].filter(
      (t) => !active.includes(t) && !member.warm.includes(t),
    );
  }
  return { moves, isAwaited };
}

/** Rebalances as the group does: again whenever a member has let go of a task, or an awaited standby is warm. */
function settle(members) {
  for (let rounds = 1, total = 0; rounds < 20; rounds++) {
    const { moves, isAwaited } = rebalance(members);
    total += moves;
    if (moves === 0 && !isAwaited) return { rounds, moves: total };
  }
  throw new Error('the group does not settle');
}

const counts = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 4 });
/** Each entry lists the members that are in the group from then on. */
const history = fc.array(fc.subarray([...'abcdefg'], { minLength: 1 }), { minLength: 1, maxLength: 6 });
const zones = fc.constantFrom('', 'xxxyyyy', 'xyzxyzx', 'xyyyyyy');

function forEachChange(check) {
  const property = fc.property(counts, history, fc.nat(2), zones, (sizes, groups, standbys, zoneOf) => {
    const shapes = shapesOf(sizes);
    const fresh = (id, local = []) => joining(shapes, { standbys, zone: zoneOf['abcdefg'.indexOf(id)], local });
    const known = new Map();
    for (const ids of groups) {
      for (const [id, { owned, warm, local }] of known) {
        if (!ids.includes(id)) known.set(id, fresh(id, [...local, ...warm, ...owned]));
      }
      for (const id of ids) known.set(id, known.get(id) ?? fresh(id));
      const members = new Map(ids.map((id) => [id, known.get(id)]));
      check({ shapes, members, standbys, hasZones: zoneOf !== '', ...settle(members) });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
}

test('in a few rounds every task has one owner, evenly overall and in each sub-topology, and then nothing moves', () => {
  forEachChange(({ shapes, members, rounds }) => {
    const owned = ownedBy(members);
    expect(rounds).toBeLessThanOrEqual(7);
    expect(owned.flat().sort()).toEqual(shapes.flatMap(tasksOf).sort());
    expect(spreadOf(owned.map((tasks) => tasks.length))).toBeLessThanOrEqual(1);
    for (const { name } of shapes) {
      expect(spreadOf(owned.map((tasks) => tasks.filter((id) => id.startsWith(name)).length))).toBeLessThanOrEqual(1);
    }
    const before = JSON.stringify([...members]);
    expect(settle(members)).toEqual({ rounds: 1, moves: 0 });
    expect(JSON.stringify([...members])).toBe(before);
  });
});

test('each task gets its standbys on other members, in as many zones as there are, and evenly', () => {
  forEachChange(({ shapes, members, standbys, hasZones }) => {
    const zonesOf = (some) => new Set([...some].map(({ zone }) => zone)).size;
    const wanted = Math.min(standbys + 1, members.size);
    const found = shapes.flatMap(tasksOf).map((task) => copiesOf(members, task));
    expect(new Set(found.map(({ length }) => length))).toEqual(new Set([wanted]));
    expect(new Set(found.map(zonesOf))).toEqual(new Set([Math.min(wanted, zonesOf(members.values()))]));
    if (!hasZones) expect(spreadOf([...members.values()].map(({ warm }) => warm.length))).toBeLessThanOrEqual(2);
  });
});

test('a new member takes nothing until it is warm, and then only its share', () => {
  const property = fc.property(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 6 }), (tasks, size) => {
    const shapes = shapesOf([tasks]);
    const members = groupOf('abcdef'.slice(0, size), shapes);
    settle(members);
    const copies = () => tasksOf(shapes[0]).map((task) => copiesOf(members, task).length);
    const before = copies();
    members.set('new', joining(shapes));
    for (let round = 0; round < 2; round++) expect(rebalance(members, false).moves).toBe(0);
    expect(copies()).toEqual(before);
    expect(settle(members).moves).toBe(Math.floor(tasks / (size + 1)));
  });
  fc.assert(property, { seed: 2 });
});

test('when a member dies, its tasks go to their standbys at once, and no other task moves', () => {
  const property = fc.property(counts, fc.integer({ min: 2, max: 7 }), (sizes, size) => {
    const shapes = shapesOf(sizes);
    const members = groupOf('abcdefg'.slice(0, size), shapes);
    settle(members);
    const orphans = members.get('a').owned;
    members.delete('a');
    const heirs = orphans.map((task) => copiesOf(members, task)[0]);
    rebalance(members, false);
    expect(orphans.filter((task, index) => !heirs[index].owned.includes(task))).toEqual([]);
  });
  fc.assert(property, { seed: 4 });
});

test('a member that leaves keeps each task until another is warm for it', () => {
  const members = groupOf('ab', shapesOf([4]), () => ({ standbys: 0 }));
  settle(members);
  const { owned } = members.get('a');
  members.get('a').isLeaving = true;
  expect(assignTasks(members).get('b').awaited).toEqual(owned);
  expect(rebalance(members).moves).toBe(0);
  expect(rebalance(members).moves).toBe(2);
  members.delete('a');
  rebalance(members);
  expect(members.get('b').owned).toHaveLength(4);
});

test('a task without stores has no standby, and moves without a warm-up', () => {
  const shapes = [{ name: 'relay', tasks: 2, topics: [], stores: [] }];
  const members = groupOf('a', shapes);
  settle(members);
  members.set('b', joining(shapes));
  expect(settle(members)).toEqual({ rounds: 2, moves: 1 });
  expect([...members.values()].map(({ owned, warm }) => [owned.length, warm.length])).toEqual([
    [1, 0],
    [1, 0],
  ]);
});

test('after a full restart, under new member ids, tasks go back to their state', () => {
  const property = fc.property(counts, fc.integer({ min: 1, max: 6 }), (sizes, size) => {
    const shapes = shapesOf(sizes);
    const before = groupOf('abcdef'.slice(0, size), shapes, () => ({ standbys: 0 }));
    settle(before);
    const after = new Map(ownedBy(before).map((local, n) => [`m${9 - n}`, joining(shapes, { local, standbys: 0 })]));
    settle(after);
    expect(ownedBy(after)).toEqual(ownedBy(before));
  });
  fc.assert(property, { seed: 3 });
});

test('a version with a new store runs beside the old one, and no task goes back to that', () => {
  const [old, next] = [shapesOf([6]), shapesOf([6, 1])];
  const members = groupOf('ab', old, () => ({ startedAtMs: 1 }));
  settle(members);
  members.set('c', joining(next, { startedAtMs: 2 }));
  settle(members);
  expect(ownedBy(members).map(({ length }) => length)).toEqual([2, 2, 3]);
  // An old instance that restarts does not make its version the newest.
  members.set('b', joining(old, { startedAtMs: 3 }));
  settle(members);
  expect(ownedBy(members).map(({ length }) => length)).toEqual([2, 0, 5]);
  members.delete('a');
  settle(members);
  expect(members.get('b').owned).toEqual([]);
  // Only a rollback gives it tasks.
  members.get('c').isLeaving = true;
  settle(members);
  members.delete('c');
  settle(members);
  expect(ownedBy(members).flat().sort()).toEqual(old.flatMap(tasksOf));
});

test('an old member gives up the tasks whose rows it cannot read', () => {
  const old = shapesOf([4]);
  const members = groupOf('a', old);
  settle(members);
  members.get('a').halted = ['part0:0', 'part0:1', 'part0:2'];
  members.set('b', joining([{ ...old[0], stores: [['store0', 2]] }]));
  settle(members);
  expect(members.get('b').owned).toEqual(members.get('a').halted);
});

test('of two versions that cut their input differently only the newer runs, once the other has let go', () => {
  const [old, next] = [shapesOf([4]), shapesOf([4]).map((shape) => ({ ...shape, name: 'merged' }))];
  const members = groupOf('ac', old, () => ({ startedAtMs: 1 }));
  settle(members);
  members.set('b', joining(next, { startedAtMs: 2 }));
  expect([...assignTasks(members).values()].flatMap(({ active }) => active)).toEqual([]);
  settle(members);
  expect(ownedBy(members)).toEqual([[], [], next.flatMap(tasksOf)]);
});

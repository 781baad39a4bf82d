import { describe, expect, test } from 'vitest';
import { uniqueName } from '../support/kafka.ts';
import { append, createTopic, joinGroup, progress, valuesOf, write } from '../support/log-fixture.ts';
import { contractLogs } from '../support/logs.ts';

describe.each(contractLogs)('groups of the $name log', ({ open }) => {
  async function setUp(options = {}) {
    const log = await open();
    const id = uniqueName('writer');
    const [[input, output], writer] = await Promise.all([createTopic(log, { partitions: 2 }), log.claim(id)]);
    return { log, id, writer, input, output, ...(await joinGroup(log, [input], options)) };
  }

  test('a lone member leads itself, and its data is published', async () => {
    const seen = [];
    const name = uniqueName('group');
    const evictFirst = (before) => {
      seen.push(before.members);
      return [];
    };
    const { group, member, events } = await setUp({ group: name, evictFirst });
    expect(seen).toEqual([[]]);
    expect(events).toMatchObject([{ member: { group: name, memberId: member.memberId }, data: 'for hello' }]);
    await expect.poll(() => group.holdsLease()).toBe(true);
    const { stable, members } = await group.describe();
    expect(stable).toBe(true);
    expect(members.map((m) => [m.memberId, `${Buffer.from(m.data)}`, `${Buffer.from(m.assignment)}`])).toEqual([
      [member.memberId, 'hello', 'for hello'],
    ]);
  });

  test('join returns before it calls back, and a member that leaves at once gets nothing', async () => {
    const { log, input } = await setUp();
    const calls = [];
    const note = (name, result) => () => calls.push(name) && result;
    const name = uniqueName('group');
    const group = log.join({
      group: name,
      topics: [input.topic],
      sessionTimeoutMs: 10_000,
      leaseMs: 10_000,
      evictFirst: note('evictFirst', []),
      joinData: note('joinData', Buffer.alloc(0)),
      assign: note('assign', new Map()),
      onAssigned: note('onAssigned'),
      onExpelled: note('onExpelled'),
      onFailed: note('onFailed'),
    });
    expect([calls, group.holdsLease()]).toEqual([[], false]);
    await group.leave();
    await joinGroup(log, [input], { group: name });
    expect(calls.filter((call) => call.startsWith('on'))).toEqual([]);
  });

  test('rejoin assigns again from new data, and the membership goes on', async () => {
    let data = 'first';
    const { log, writer, input, group, member, events } = await setUp({ joinData: () => Buffer.from(data) });
    data = 'second';
    group.rejoin();
    await expect
      .poll(() => events)
      .toEqual([
        { member, data: 'for first' },
        { member, data: 'for second' },
      ]);
    await writer.commit({ writes: [], progress: progress(member, input, 1) });
    expect(await log.committed(member.group, [input], true)).toEqual([1]);
  });

  test('offsets commit with the writes, for one group, and may move back', async () => {
    const { log, writer, input, output, member } = await setUp();
    expect(await log.committed(member.group, [input], true)).toEqual([null]);
    for (const offset of [7, 0]) {
      await writer.commit({ writes: [write(output, [['k', `${offset}`]])], progress: progress(member, input, offset) });
      expect(await log.committed(member.group, [output, input], true)).toEqual([null, offset]);
      expect(await log.committed(member.group, [input], false)).toEqual([offset]);
    }
    expect(await valuesOf(log, output)).toEqual(['7', '0']);
    expect(await log.committed(uniqueName('group'), [input], true)).toEqual([null]);
  });

  test('a refused commit moves no offset', async () => {
    const { log, id, writer, input, member } = await setUp();
    const [table] = await createTopic(log, { policy: 'compacted' });
    const refused = writer.commit({ writes: [write(table, [[null, 'v']])], progress: progress(member, input, 1) });
    await expect(refused).rejects.toMatchObject({ code: 'COMMIT_REFUSED' });
    await log.claim(id);
    expect(await log.committed(member.group, [input], true)).toEqual([null]);
  });

  test.each([false, true])('a member that has left cannot commit (it has a successor: %s)', async (succeeded) => {
    const { log, id, writer, input, output, group, member } = await setUp();
    await writer.commit({ writes: [], progress: progress(member, input, 1) });
    await group.leave();
    expect(group.holdsLease()).toBe(false);
    if (succeeded) await joinGroup(log, [input], { group: member.group });
    const late = writer.commit({ writes: [write(output, [['k', 'late']])], progress: progress(member, input, 2) });
    await expect(late).rejects.toMatchObject({ code: 'FENCED' });
    await expect(append(writer, output, [['k', 'ended']])).rejects.toHaveProperty('code');
    await log.claim(id);
    expect(await valuesOf(log, output)).toEqual([]);
    expect(await log.committed(member.group, [input], true)).toEqual([1]);
  });

  test('a newcomer can evict its predecessor, whose membership is then over', async () => {
    const { log, writer, input, member, events } = await setUp();
    const evictFirst = ({ members }) => members.map(({ memberId }) => memberId);
    const newcomer = await joinGroup(log, [input], { group: member.group, evictFirst });
    const late = writer.commit({ writes: [], progress: progress(member, input, 1) });
    await expect(late).rejects.toMatchObject({ code: 'FENCED' });
    await expect.poll(() => events[1]).toBe('expelled');
    await newcomer.group.leave();
    await expect.poll(() => events[2]?.data).toBe('for hello');
    expect(events[2].member.memberId).not.toBe(member.memberId);
  });

  test('a member that is evicted later joins again under a new id', async () => {
    const { group, member, events } = await setUp();
    await group.evict(member.memberId);
    await expect.poll(() => events).toMatchObject([{ member }, 'expelled', { data: 'for hello' }]);
    expect(events[2].member.memberId).not.toBe(member.memberId);
  });

  test('a member whose assign throws gives up', async () => {
    const assign = () => {
      throw new Error('the plans differ');
    };
    await expect(setUp({ assign })).rejects.toThrow('the plans differ');
  });
});

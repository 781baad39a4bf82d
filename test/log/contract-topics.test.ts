import { describe, expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { uniqueName } from '../support/kafka.ts';
import { append, createTopic, read, recordsOf, valuesOf } from '../support/log-fixture.ts';
import { contractLogs } from '../support/logs.ts';

const spec = (fields = {}) => ({
  name: uniqueName('topic'),
  partitions: 3,
  policy: 'compacted',
  internal: true,
  ...fields,
});

describe.each(contractLogs)('topics of the $name log', ({ name, kind = name, open }) => {
  test('the log has a kind, and an id of ASCII with no spaces', async () => {
    const log = await open();
    expect([log.kind, log.id]).toEqual([kind, expect.stringMatching(/^[!-~]+$/)]);
  });

  test('describe gives the topics that exist, and creates none', async () => {
    const log = await open();
    const [one, other, missing] = [spec(), spec({ partitions: 1, policy: 'purged' }), uniqueName('missing')];
    const made = await log.ensure([one, other]);
    expect(made.get(one.name)).toMatchObject({ name: one.name, partitions: 3 });
    expect(made.get(one.name).batchBytesMax).toBeGreaterThanOrEqual(limits.recordBytesMax);
    expect(made.get(one.name).tombstoneRetentionMs).toBeGreaterThan(0);
    expect(made.get(one.name).id).not.toBe(made.get(other.name).id);
    expect(await log.describe([one.name, missing, other.name])).toEqual(made);
    expect(await log.describe([missing])).toEqual(new Map());
    expect(await log.describe([])).toEqual(new Map());
  });

  test('a topic that is ensured again keeps its id, partitions and records', async () => {
    const log = await open();
    const topic = spec();
    const place = { topic: topic.name, partition: 2 };
    const made = await log.ensure([topic]);
    await append(await log.claim(uniqueName('writer')), place, [['k', 'v']]);
    expect(await log.ensure([{ ...topic, partitions: 5 }])).toEqual(made);
    await expect.poll(() => valuesOf(log, place)).toEqual(['v']);
  });

  test('callers that ensure at once get the same topic', async () => {
    const log = await open();
    const topic = spec();
    const [first, ...others] = await Promise.all([1, 2, 3].map((partitions) => log.ensure([{ ...topic, partitions }])));
    expect(first.size).toBe(1);
    expect(others).toEqual([first, first]);
  });

  test.each([
    ['compacted', 'retained'],
    ['retained', 'compacted'],
    ['retained', 'purged'],
    ['compacted', 'purged'],
  ])('a %s topic is refused as %s only if it is internal', async (existing, policy) => {
    const log = await open();
    const topic = spec({ policy: existing, partitions: 1 });
    const made = await log.ensure([topic]);
    await expect(log.ensure([{ ...topic, policy }])).rejects.toMatchObject({
      code: 'TOPIC_MISCONFIGURED',
      message: expect.stringContaining(topic.name),
    });
    expect(await log.ensure([{ ...topic, policy, internal: false }])).toEqual(made);
  });

  test('ranges come in the order asked for', async () => {
    const log = await open();
    const [empty, filled] = await createTopic(log, { partitions: 2 });
    const end = await append(await log.claim(uniqueName('writer')), filled, [
      ['a', '1'],
      ['b', '2'],
    ]);
    const ranges = await log.ranges([filled, empty]);
    expect(ranges).toMatchObject([{ start: 0 }, { start: 0, end: 0 }]);
    expect(ranges[0].end).toBeGreaterThanOrEqual(end);
  });

  test('offsetAt finds the first record at or after a time, in any order of times', async () => {
    const log = await open();
    const [place, empty] = await createTopic(log, { partitions: 2 });
    const writer = await log.claim(uniqueName('writer'));
    // Ahead of the clock, which stamps Kafka's markers.
    const time = Date.now() + 600_000;
    await append(writer, place, [
      ['k', 'a', time + 10],
      ['k', 'b', time + 30],
      ['k', 'c', time + 20],
    ]);
    const end = await append(writer, place, [
      ['k', 'd', time + 5],
      ['k', 'e', time + 40],
    ]);
    const offsets = Object.fromEntries((await recordsOf(log, place)).map(({ value, offset }) => [value, offset]));
    const found = await Promise.all([0, 10, 11, 20, 31, 40].map((delta) => log.offsetAt(place, time + delta)));
    expect(found).toEqual([...'aabbee'].map((value) => offsets[value]));
    const past = await log.offsetAt(place, time + 41);
    expect(past).toBeGreaterThanOrEqual(end);
    expect(past).toBeLessThanOrEqual((await log.ranges([place]))[0].end);
    expect(await log.offsetAt(empty, 0)).toBe(0);
  });

  test('purge moves the start, even within a batch, and never back', async () => {
    const log = await open();
    const [place] = await createTopic(log, { policy: 'purged' });
    const writer = await log.claim(uniqueName('writer'));
    const end = await append(writer, place, [
      ['k', 'a'],
      ['k', 'b'],
      ['k', 'c'],
    ]);
    await log.purge([{ ...place, offset: end - 1 }]);
    await log.purge([{ ...place, offset: end - 2 }]);
    expect(await log.ranges([place])).toMatchObject([{ start: end - 1 }]);
    expect(await valuesOf(log, place)).toEqual(['c']);
    expect(await log.offsetAt(place, 0)).toBe(end - 1);
    await expect(read(log, place, end - 2)).rejects.toMatchObject({ code: 'OFFSET_OUT_OF_RANGE' });

    await log.purge([{ ...place, offset: end }]);
    expect(await append(writer, place, [['k', 'd']])).toBeGreaterThan(end);
    expect(await valuesOf(log, place)).toEqual(['d']);
  });
});

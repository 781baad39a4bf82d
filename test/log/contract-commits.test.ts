import { describe, expect, test } from 'vitest';
import { CommitRefusedError } from '../../src/log/log.ts';
import { limits } from '../../src/model/limits.ts';
import { timestampMax } from '../../src/model/timestamp.ts';
import { uniqueName } from '../support/kafka.ts';
import { append, createTopic, recordsOf, valuesOf, write } from '../support/log-fixture.ts';
import { contractLogs } from '../support/logs.ts';

const numbers = (count) => Array.from({ length: count }, (_, n) => String(n));

describe.each(contractLogs)('commits to the $name log', ({ open }) => {
  async function setUp(spec = {}) {
    const log = await open();
    const id = uniqueName('writer');
    const [places, writer] = await Promise.all([createTopic(log, spec), log.claim(id)]);
    return { log, id, writer, places, place: places[0] };
  }

  test('a commit gives the offset after each write, in the order of the writes', async () => {
    const { log, writer, places } = await setUp({ partitions: 2 });
    const [elsewhere] = await createTopic(log);
    const targets = [places[1], elsewhere, places[0]];
    for (const round of [1, 2]) {
      const writes = targets.map((place, at) =>
        write(
          place,
          numbers(at + 1).map((n) => ['k', n]),
        ),
      );
      const ends = await writer.commit({ writes });
      for (const [at, place] of targets.entries()) {
        const records = await recordsOf(log, place);
        expect(records).toHaveLength(round * (at + 1));
        expect(ends[at]).toEqual({ ...place, offset: records.at(-1).offset + 1 });
      }
    }
  });

  test("a write with no batches gives its partition's end", async () => {
    const { log, writer, places } = await setUp({ partitions: 2 });
    const after = await append(writer, places[0], [
      ['k', '1'],
      ['k', '2'],
    ]);
    const ends = await writer.commit({ writes: [write(places[0], []), write(places[1], [['k', '3']])] });
    expect(ends).toMatchObject([places[0], { ...places[1], offset: 1 }]);
    expect(ends[0].offset).toBeGreaterThanOrEqual(after);
    expect(ends[0].offset).toBeLessThanOrEqual((await log.ranges([places[0]]))[0].end);
  });

  test('a commit of nothing succeeds', async () => {
    const { writer } = await setUp();
    expect(await writer.commit({ writes: [] })).toEqual([]);
  });

  test('nulls, empties, bytes, headers and any timestamp come back as they were written', async () => {
    const { log, writer, place } = await setUp();
    const bytes = Buffer.from(numbers(256).map(Number));
    const headers = [
      { key: 'twice', value: bytes },
      { key: 'twice', value: null },
      { key: 'é', value: Buffer.alloc(0) },
    ];
    await append(writer, place, [
      [null, null, 5],
      ['', '', timestampMax],
      [bytes, bytes, 0, headers],
    ]);
    const all = bytes.toString('latin1');
    expect(await recordsOf(log, place)).toMatchObject([
      { key: null, value: null, timestamp: 5, headers: [] },
      { key: '', value: '', timestamp: timestampMax, headers: [] },
      {
        key: all,
        value: all,
        timestamp: 0,
        headers: [
          ['twice', all],
          ['twice', null],
          ['é', ''],
        ],
      },
    ]);
  });

  test('a record just under the limit is taken', async () => {
    const { log, writer, place } = await setUp();
    const large = 'x'.repeat(limits.recordBytesMax - 100);
    await append(writer, place, [
      ['k', 'before'],
      ['k', large],
      ['k', 'after'],
    ]);
    const values = await valuesOf(log, place);
    expect(values.map((value) => (value === large ? 'large' : value.slice(0, 10)))).toEqual([
      'before',
      'large',
      'after',
    ]);
  });

  test('many batches in one commit keep their order', async () => {
    const { log, writer, place } = await setUp();
    const many = write(
      place,
      numbers(1000).map((n) => ['k', n]),
      200,
    );
    expect(many.batches.length).toBeGreaterThan(50);
    await writer.commit({ writes: [many] });
    expect(await valuesOf(log, place)).toEqual(numbers(1000));
  });

  test('concurrent writers keep their own order, and lose nothing', async () => {
    const { log, place } = await setUp();
    const keys = ['a', 'b', 'c'];
    await Promise.all(
      keys.map(async (key) => {
        const writer = await log.claim(uniqueName('writer'));
        for (const n of numbers(10)) await append(writer, place, [[key, n]]);
      }),
    );
    const records = await recordsOf(log, place);
    expect(new Set(records.map(({ offset }) => offset)).size).toBe(30);
    for (const key of keys) expect(records.filter((r) => r.key === key).map((r) => r.value)).toEqual(numbers(10));
  });

  test('a claim fences the earlier writer of its id, and no other', async () => {
    const { log, id, writer: stale, place } = await setUp();
    const bystander = await log.claim(uniqueName('writer'));
    await append(stale, place, [['k', 'before']]);
    const fresh = await log.claim(id);
    await expect(append(stale, place, [['k', 'stale']])).rejects.toMatchObject({ code: 'FENCED' });
    await append(fresh, place, [['k', 'fresh']]);
    await append(bystander, place, [['k', 'bystander']]);
    expect(await valuesOf(log, place)).toEqual(['before', 'fresh', 'bystander']);
  });

  test('a commit that races a claim is settled by it, whole or not at all', async () => {
    const { log, id, places } = await setUp({ partitions: 2 });
    for (const turns of [0, 1, 5, 50]) {
      const value = `after ${turns} turns`;
      const writer = await log.claim(id);
      const outcome = writer.commit({ writes: places.map((place) => write(place, [['k', value]])) }).then(
        () => 'committed',
        (error) => error.code,
      );
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      await log.claim(id);
      const stored = () => Promise.all(places.map(async (place) => (await valuesOf(log, place)).includes(value)));
      const [first, second] = await stored();
      expect(second).toBe(first);
      expect(first ? ['FENCED', 'COMMIT_ABORTED'] : ['committed']).not.toContain(await outcome);
      expect(await stored()).toEqual([first, first]);
    }
  });

  test.each([
    ['an oversized batch', (place) => write(place, [['k', 'x'.repeat(2 * limits.recordBytesMax)]])],
    [
      'a null key in a compacted topic',
      (place) =>
        write(place, [
          ['k', 'v'],
          [null, 'v'],
        ]),
    ],
    ['a missing partition', (place) => write({ ...place, partition: 2 }, [['k', 'v']])],
    ['a missing topic', (place) => write({ ...place, topic: uniqueName('missing') }, [['k', 'v']])],
  ])('%s refuses the whole commit, and ends the writer', async (_, badWrite) => {
    const { log, id, writer, place, places } = await setUp({ partitions: 2, policy: 'compacted' });
    const bad = badWrite(places[1]);
    const error = await writer.commit({ writes: [write(place, [['a', 'refused']]), bad] }).catch((error) => error);
    expect(error).toBeInstanceOf(CommitRefusedError);
    expect(error.topic).toBe(bad.topic);
    await expect(append(writer, place, [['b', 'ended']])).rejects.toHaveProperty('code');
    await append(await log.claim(id), place, [['c', 'claimed again']]);
    expect(await valuesOf(log, place)).toEqual(['claimed again']);
    expect(await valuesOf(log, places[1])).toEqual([]);
  });
});

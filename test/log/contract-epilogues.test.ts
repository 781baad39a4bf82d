import { describe, expect, test } from 'vitest';
import { uniqueName } from '../support/kafka.ts';
import { createTopic, read, recordsOf, valuesOf, write } from '../support/log-fixture.ts';
import { contractLogs } from '../support/logs.ts';

describe.each(contractLogs)('epilogues on the $name log', ({ name, open }) => {
  async function setUp() {
    const log = await open();
    const [place, last] = await createTopic(log, { partitions: 2 });
    /** Writes `values`, and then where they end. */
    async function commit(values, confirm = async () => {}) {
      const batch = (ends) => write(last, [[null, `ends: ${ends.map(({ offset }) => offset)}`]]).batches[0];
      const records = values.map((value) => [null, value]);
      const writes = values.length > 0 ? [write(place, records)] : [];
      return (await log.claim(uniqueName('writer'))).commit({ writes, epilogue: { ...last, batch, confirm } });
    }
    return { log, place, last, commit };
  }

  test("one commits with the writes, or alone, and knows the writes' ends", async () => {
    const { log, place, last, commit } = await setUp();
    expect([await commit(['a', 'b']), await commit([])]).toEqual([[{ ...place, offset: 2 }], []]);
    expect([await valuesOf(log, place), await valuesOf(log, last)]).toEqual([
      ['a', 'b'],
      ['ends: 2', 'ends: '],
    ]);
  });

  test.skipIf(name === 'embedded')('one is confirmed while it holds readers back, and can abort all', async () => {
    const { log, place, last, commit } = await setUp();
    const seen = [];
    const refused = commit(['a'], async (first) => {
      await commit(['b'], async (second) => seen.push(first, second, (await read(log, last, 0)).stableEnd));
      throw new Error('no');
    });
    await expect(refused).rejects.toMatchObject({ code: 'COMMIT_ABORTED', cause: { message: 'no' } });
    expect(seen).toEqual([0, 1, 0]);
    expect([await valuesOf(log, place), await recordsOf(log, last)]).toMatchObject([['b'], [{ offset: 1 }]]);
  });
});

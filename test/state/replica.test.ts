import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LmdbStore } from '../../src/state/lmdb/lmdb-store.ts';
import { Replica } from '../../src/state/replica.ts';
import { tempDir } from '../support/temp-dir.ts';
import { applyTo, everything, keyRange, storeKey, within } from './ranges.ts';

const row = fc.record({ value: fc.option(fc.string(), { freq: 3 }), timestamp: fc.nat() });
const step = fc.record({
  key: storeKey,
  row,
  range: keyRange,
  next: fc.constantFrom('go on', 'go on', 'go on', 'flush', 'yield', 'yield', 'settle'),
});

function stateAfter(changelog) {
  const model = new Map();
  for (const { key, row } of changelog) applyTo(model, key, row);
  return model;
}

test.each([1, 2])(
  'reads are exact during flushes, and the disk is a prefix of the changelog, seed %i',
  async (seed) => {
    const path = join(tempDir(), '0');
    const durable = await LmdbStore.open(path, true);
    const replica = new Replica(durable, 'id', 0);
    const changelog = fc.sample(step, { seed, numRuns: 500 });
    const model = new Map();
    let flushed = Promise.resolve();
    for (const { key, row, range, next } of changelog) {
      replica.apply(key, row);
      replica.offset++;
      applyTo(model, key, row);
      if (next === 'flush') flushed = replica.flush();
      if (next !== 'go on') await setImmediate();
      if (next === 'settle') {
        await flushed;
        const prefix = stateAfter(changelog.slice(0, durable.stamp?.offset ?? 0));
        expect([...durable.range(everything)]).toEqual(within(prefix, everything));
      }
      expect(replica.get(key)).toEqual(model.get(key));
      expect([...replica.range(range)]).toEqual(within(model, range));
    }
    await replica.close();
    expect(replica.bufferedBytes).toBe(0);

    const reopened = new Replica(await LmdbStore.open(path, true), 'another', 5);
    expect(reopened).toMatchObject({ changelogId: 'id', offset: 500, currentAtMs: 0 });
    expect([...reopened.range(everything)]).toEqual(within(model, everything));
    await reopened.close();
  },
);

test('after a failed flush its rows stay readable, and no later one leaves a gap on the disk', async () => {
  const offsets = [];
  const write = async (_, { offset }) => {
    if (offsets.push(offset) === 1) throw new Error('disk full');
  };
  const replica = new Replica({ get: () => undefined, write }, 'id', 0);
  for (const key of ['a', 'b']) {
    replica.apply(key, { value: key, timestamp: 0 });
    replica.offset++;
    await expect(replica.flush()).rejects.toThrow('disk full');
  }
  expect(offsets).toEqual([1]);
  expect([replica.get('a')?.value, replica.get('b')?.value]).toEqual(['a', 'b']);
});

test('a flush empties the buffer even if its rows were repeats, which left the offset where it was', async () => {
  const stamp = { changelogId: 'id', offset: 5, currentAtMs: 0 };
  const replica = new Replica({ stamp, get: () => undefined, write: async () => {} }, 'id', 0);
  replica.apply('a', { value: 'again', timestamp: 0 });
  await replica.flush();
  expect(replica.bufferedBytes).toBe(0);
});

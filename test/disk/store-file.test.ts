import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { Damage } from '../../src/disk/page-file.ts';
import { LmdbStore } from '../../src/state/lmdb/lmdb-store.ts';
import { checkStore } from '../../src/state/lmdb/store-file.ts';
import { applyTo, everything, within } from '../state/ranges.ts';
import { seeded } from '../support/seeded.ts';
import { tempDir } from '../support/temp-dir.ts';
import { overwrite, replaceText } from './damage.ts';

const pageBytes = 16_384;
const stampAt = (offset) => ({ changelogId: 'id', offset, currentAtMs: 1 });

/** Long keys make a tree of three levels from few rows, and some values need pages of their own. */
function churn(random, count, deletesIn10) {
  return new Map(
    Array.from({ length: count }, () => {
      const n = random(300);
      const value = random(10) < deletesIn10 ? null : 'v'.repeat(random(20) === 0 ? random(60_000) : random(50));
      return [`${n}`.padEnd(n % 2 === 0 ? 3000 : 4, '.'), { value, timestamp: n }];
    }),
  );
}

async function churned(path, random, rounds, afterEach = async () => {}) {
  const [store, model] = [await LmdbStore.open(path, true), new Map()];
  for (let round = 0; round < rounds; round++) {
    const rows = churn(random, 1 + random(round % 3 === 0 ? 900 : 30), [1, 1, 5, 10, 2][round % 5]);
    await store.write(rows, stampAt(round));
    for (const [key, row] of rows) applyTo(model, key, row);
    await afterEach(round);
  }
  await store.close();
  return model;
}

test('whatever LMDB itself has written passes the check', async () => {
  const path = join(tempDir(), '0');
  await churned(path, seeded('sound'), 40, async (round) => {
    expect((await checkStore(path)).stamp).toEqual(stampAt(round));
  });
});

test('a changed byte anywhere is either found, or does no harm to reads and writes', async () => {
  const [path, random] = [join(tempDir(), '0'), seeded('bytes')];
  const file = join(path, 'data.mdb');
  const rows = within(await churned(path, random, 3), everything);
  const sound = readFileSync(file);
  const outcomes = { found: 0, harmless: 0 };
  for (let trial = 0; trial < 150; trial++) {
    // Headers, pointers and the first nodes of a page, and not mostly its free space.
    const within16k = [random(24), random(64), pageBytes - 1 - random(120)][trial % 3];
    const at =
      trial < 40 ? random(2) * pageBytes + random(160) : random(sound.length / pageBytes) * pageBytes + within16k;
    overwrite(file, at, Buffer.of(sound[at] ^ (1 << random(8))));
    const store = await LmdbStore.open(path, true).catch(({ code }) =>
      expect(code, `byte ${at}`).toBe('STORE_DAMAGED'),
    );
    outcomes[store instanceof LmdbStore ? 'harmless' : 'found']++;
    if (!(store instanceof LmdbStore)) {
      overwrite(file, at, sound.subarray(at, at + 1));
      continue;
    }
    expect(isDeepStrictEqual([...store.range(everything)], rows), `byte ${at}`).toBe(true);
    await store.write(churn(random, 20, 5), stampAt(9));
    await store.close();
    expect((await checkStore(path)).stamp, `byte ${at}`).toEqual(stampAt(9));
    writeFileSync(file, sound);
  }
  expect(Math.min(outcomes.found, outcomes.harmless)).toBeGreaterThan(25);
});

async function filled(path = join(tempDir(), '0')) {
  const store = await LmdbStore.open(path, true);
  const rows = Array.from({ length: 600 }, (_, n) => [
    `key${1000 + n}`,
    { value: `value${n}`.padEnd(99), timestamp: n },
  ]);
  await store.write(new Map(rows), stampAt(1));
  await store.close();
  return { path, file: join(path, 'data.mdb') };
}

test('the sound file of another partition is not taken for this one', async () => {
  const { path, file } = await filled();
  mkdirSync(join(path, '../1'));
  copyFileSync(file, join(path, '../1/data.mdb'));
  await expect(checkStore(join(path, '../1'))).rejects.toBeInstanceOf(Damage);
});

test('a file that the system cannot read is damaged too, or each start would fail on it', async () => {
  const path = join(tempDir(), '0');
  mkdirSync(join(path, 'data.mdb'), { recursive: true });
  await expect(LmdbStore.open(path, true)).rejects.toMatchObject({ code: 'STORE_DAMAGED' });
});

test.each(['', 'x'.repeat(100), '\xff'.repeat(16_384)])('a damaged lock file does no harm: %#', async (content) => {
  const { path } = await filled();
  writeFileSync(join(path, 'lock.mdb'), content, 'latin1');
  const store = await LmdbStore.open(path, true);
  expect(store.get('key1007').timestamp).toBe(7);
  await store.close();
});

const only = (key, reverse) => (store) => [...store.range({ from: key, below: `${key}\0`, reverse })];
test.each(
  [
    ['value300', 'valuE300'],
    ['key1300', 'key1301'],
    ['key1300', 'aey1300'],
    ['key1300', 'zey1300'],
  ].flatMap((change) => [
    [...change, 'lookup', (store) => store.get('key1300')],
    [...change, 'range', only('key1300', false)],
    [...change, 'reverse range', only('key1300', true)],
  ]),
)(
  '%s that becomes %s in an open store fails its %s, and the store is gone once closed',
  async (text, changed, _, read) => {
    const { path, file } = await filled();
    const heard = [];
    const store = await LmdbStore.open(path, true, ({ code }) => heard.push(code));
    replaceText(file, text, changed);
    for (const attempt of [read, () => store.get('key1000'), () => store.get('absent')]) {
      expect(() => attempt(store)).toThrow(expect.objectContaining({ code: 'STORE_DAMAGED' }));
    }
    await store.write(new Map([['k', { value: '', timestamp: 0 }]]), stampAt(2));
    await store.close();
    expect([heard, existsSync(path)]).toEqual([['STORE_DAMAGED'], false]);
  },
);

test('no key is lost as the filter of keys outgrows itself', async () => {
  const store = await LmdbStore.open(join(tempDir(), '0'), true);
  const keysOf = (round) => Array.from({ length: 10_000 }, (_, n) => `${round}-${n}`);
  for (const round of [1, 2, 3]) {
    await store.write(new Map(keysOf(round).map((key) => [key, { value: '', timestamp: round }])), stampAt(round));
  }
  expect([1, 2, 3, 4].map((round) => keysOf(round).filter((key) => store.get(key)).length)).toEqual([1e4, 1e4, 1e4, 0]);
  await store.close();
});

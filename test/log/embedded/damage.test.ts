import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openEmbeddedLog } from '../../../src/log/embedded/embedded-log.ts';
import { checkLog } from '../../../src/log/embedded/log-file.ts';
import { damages, overwrite } from '../../disk/damage.ts';
import { recordsOf } from '../../support/log-fixture.ts';
import { seeded } from '../../support/seeded.ts';
import { tempDir } from '../../support/temp-dir.ts';
import { setUp } from './fixture.ts';

async function filled() {
  const t = await setUp();
  for (let n = 0; n < 12; n++) await t.append([`k${n}`, 'v'.repeat(n % 4 === 0 ? 5000 : 900)]);
  const records = await recordsOf(t.log, t.place);
  return { t, records, file: join(t.folder, 'log.mdb') };
}

test('a log that is cut, overwritten or missing is refused with the remedy, and left as it is', async () => {
  const { t, file } = await filled();
  await t.log.close();
  const sound = readFileSync(file);
  const content = () => existsSync(file) && readFileSync(file, 'latin1');
  for (const [name, damage] of Object.entries(damages)) {
    writeFileSync(file, sound);
    damage(file);
    const before = content();
    await expect(openEmbeddedLog(t.folder), name).rejects.toMatchObject({
      code: 'STORAGE_FAILED',
      message: expect.stringMatching(/log\.mdb is damaged: .* from a backup/),
    });
    expect(content() === before, name).toBe(true);
  }
});

test('a changed byte anywhere gives an error or the very same records', async () => {
  const [{ t, records, file }, random] = [await filled(), seeded('log bytes')];
  await t.log.close();
  const sound = readFileSync(file);
  const pageBytes = sound.readUInt32LE(48);
  const outcomes = new Set();
  // The number of the last commit is among them: changed, it would bring back the commit before.
  const changes = [0, 1].flatMap((page) => [1, 2, 3, 4, 6].map((bits) => [page * pageBytes + 152, bits]));
  while (changes.length < 200) {
    const within = [random(32), pageBytes - 1 - random(200), random(pageBytes)][changes.length % 3];
    changes.push([random(sound.length / pageBytes) * pageBytes + within, 1 << random(8)]);
  }
  for (const [at, bits] of changes) {
    overwrite(file, at, Buffer.of(sound[at] ^ bits));
    const outcome = await openEmbeddedLog(t.folder)
      .then((log) => recordsOf(log, t.place).finally(() => log.close()))
      .then((found) => (JSON.stringify(found) === JSON.stringify(records) ? 'the same' : `wrong at byte ${at}`))
      .catch(({ code }) => code);
    outcomes.add(outcome);
    overwrite(file, at, sound.subarray(at, at + 1));
  }
  expect([...outcomes].sort()).toEqual(['CORRUPT_BATCH', 'STORAGE_FAILED', 'the same']);
});

test("a batch's key that changes while the log is open fails the read, and leaves no gap", async () => {
  const { t, file } = await filled();
  const key = Buffer.from('00000001' + '00000000' + '0000000000000001', 'hex');
  const content = readFileSync(file);
  for (let at = content.indexOf(key); at >= 0; at = content.indexOf(key, at + 1)) overwrite(file, at + 3, Buffer.of(0));
  await expect(recordsOf(t.log, t.place)).rejects.toMatchObject({ code: 'STORAGE_FAILED' });
});

test('what a crash left of a log that was being created is no obstacle', async () => {
  const folder = tempDir();
  for (const name of ['log.mdb.new', 'log.mdb.new-lock']) writeFileSync(join(folder, name), 'half');
  const log = await openEmbeddedLog(folder);
  await log.close();
  expect((await checkLog(join(folder, 'log.mdb'))).id).toBe(log.id);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lockFolder } from '../../src/state/folder-lock.ts';
import { root, spawnProgram } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';

const holder = `
  import { lockFolder } from './src/state/folder-lock.ts';
  lockFolder(process.argv[1]);
  console.log('locked');
  setInterval(() => {}, 1000);
`;
const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

test('a second process is refused by name, until the first is killed', async () => {
  const folder = join(tempDir(), 'not', 'there yet');
  const first = spawnProgram(process.execPath, ['--import=tsx', '--input-type=module', '-e', holder, folder], {
    cwd: root,
  });
  await first.printed('stdout', /locked/);
  expect(() => lockFolder(folder)).toThrow(refusal('FOLDER_IN_USE', `${folder} is in use by process ${first.pid} on`));
  await first.kill('SIGKILL');
  lockFolder(folder)();
});

test('a process cannot take a folder twice, until it releases it', () => {
  const folder = tempDir();
  const release = lockFolder(folder);
  // Twice, because closing a file releases some kinds of lock for the whole process.
  for (const _ of [1, 2]) expect(() => lockFolder(folder)).toThrow(refusal('FOLDER_IN_USE', `process ${process.pid}`));
  release();
  lockFolder(folder)();
});

test('a path that is no folder is refused with the remedy', () => {
  const file = join(tempDir(), 'file');
  writeFileSync(file, '');
  expect(() => lockFolder(file)).toThrow(refusal('INVALID_SETTING', '--state-dir'));
});

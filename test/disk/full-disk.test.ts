import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { logKinds } from '../support/app.ts';
import { brokers, uniqueName } from '../support/kafka.ts';
import { root, spawnProgram } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';

/** For `unshare`: only the command sees the file system, and it goes when the command ends. */
const inSmallDisk = (folder, ...command) => [
  '-rm',
  'sh',
  '-c',
  'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"',
  folder,
  ...command,
];
const mayMount = spawnSync('unshare', inSmallDisk(tmpdir(), 'true')).status === 0;
const child = [process.execPath, fileURLToPath(new URL('filling-child.mjs', import.meta.url))];

test.runIf(mayMount).each(logKinds)('a full disk says so, and loses nothing, on the %s log', async (kind) => {
  const folder = tempDir();
  const args = inSmallDisk(folder, ...child, folder, uniqueName('app'), ...(kind === 'kafka' ? [brokers] : []));
  const { status, stdout, stderr } = await spawnProgram('unshare', args, { cwd: root }).exited;
  expect(status, stderr).toBe(0);
  const { failures, acknowledged, kept } = JSON.parse(stdout);
  const [atStart, later] = failures;
  const message = `the ${kind === 'kafka' ? 'store' : 'log'} .*free some space`;
  expect(atStart).toMatch(new RegExp(`^STORAGE_FAILED: ${message}`));
  expect(later).toMatch(new RegExp(`^${kind === 'kafka' ? 'STORAGE_FAILED' : 'COMMIT_IN_DOUBT'}: .*${message}`));
  // A write that the instance's end cut short may have been stored too.
  expect(kept.length - acknowledged).toBeOneOf(kind === 'kafka' ? [0, 1] : [0]);
  expect(kept).toEqual([...kept.keys()]);
});

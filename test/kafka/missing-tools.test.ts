import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, spawnProgram } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';

/** Runs a file of Kafka tests with nothing on the PATH. */
function runWithoutJava(CI) {
  const args = [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--no-cache', 'test/kafka/silence.test.ts'];
  return spawnProgram(process.execPath, args, { cwd: root, env: { PATH: tempDir(), NO_COLOR: '1', CI } }).exited;
}

test('without Java, the Kafka tests are skipped, with the way to enable them', async () => {
  expect(await runWithoutJava('')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Test Files +1 skipped/),
    stderr: expect.stringMatching(/Skipping the Kafka tests.*java, mvn, kcat, openssl not found; install Java 17/),
  });
});

test('in CI, that is a failure', async () => {
  expect(await runWithoutJava('true')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('The Kafka tests may not be skipped in CI: java'),
  });
});

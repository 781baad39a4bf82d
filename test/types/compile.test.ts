import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, spawnProgram } from '../support/process.ts';

// They see the built package's declarations, as users do, which is also quicker than checking the source again.
test('the checks of types beside this file compile', async () => {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { exited } = spawnProgram(process.execPath, [tsc, '-p', join(root, 'test/types')]);
  expect(await exited).toMatchObject({ status: 0, stdout: '' });
});

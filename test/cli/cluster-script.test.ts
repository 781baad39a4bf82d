import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { requireFreePort } from '../../scripts/cluster/requirements.ts';
import { freePort, root, spawnProgram } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';

test('without Java, the cluster script says so and starts nothing', async () => {
  const args = ['--import', 'tsx', 'scripts/cluster.ts', '--state-dir', tempDir()];
  const { exited } = spawnProgram(process.execPath, args, { cwd: root, env: { PATH: tempDir() } });
  expect(await exited).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^cluster: Kafka needs Java 17 or later, and there is no Java on the PATH.*\n$/),
  });
});

test('a taken port is named, with the flag that moves it', async () => {
  const port = await freePort();
  await requireFreePort(port, '--port');
  const server = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  await expect(requireFreePort(port, '--port')).rejects.toThrow(new RegExp(`port ${port} is in use.*--port N`));
});

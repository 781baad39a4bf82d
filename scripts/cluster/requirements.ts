import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { messageOf } from '../../src/model/errors.ts';

const javaVersionMin = 17;
const withoutKafka = '`npm start` needs only Node.js';

export function requireJava(): void {
  const { stderr } = spawnSync('java', ['-version'], { encoding: 'utf8' });
  const [, version] = /version "(?:1\.)?(\d+)/.exec(stderr ?? '') ?? [];
  if (Number(version) >= javaVersionMin) return;
  const found = version === undefined ? 'there is no Java on the PATH' : `this is Java ${version}`;
  throw new Error(`Kafka needs Java ${javaVersionMin} or later, and ${found}; install a JDK. ${withoutKafka}`);
}

export function requireMaven(): void {
  if (spawnSync('mvn', ['--version']).status === 0) return;
  throw new Error(`Maven fetches Kafka's jars, and mvn does not run here; install Maven. ${withoutKafka}`);
}

export async function requireFreePort(port: number, flag: string): Promise<void> {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const fault = isTaken ? 'is in use; stop what listens there, or' : `cannot be opened (${messageOf(error)});`;
    throw new Error(`port ${port} ${fault} choose another with: npm run cluster -- ${flag} N`);
  }
  await once(server.close(), 'close');
}

export function accepts(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

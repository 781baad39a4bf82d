import { once } from 'node:events';
import { createServer } from 'node:net';

// A port stays unbound while its process starts or is down, so being free now is not enough. Each worker has a range
// of its own and takes it in turn. All are below those that the system gives to outgoing connections.
const rangeSize = 1500;
const rangeStart = 20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 8) * rangeSize;
let cursor = Math.floor(Math.random() * rangeSize);

/** The first of `count` consecutive loopback ports that no other test of this run is about to use. */
export async function freePorts(count: number): Promise<number> {
  for (;;) {
    if (cursor + count > rangeSize) cursor = 0;
    const first = rangeStart + cursor;
    cursor += count;
    const free = await Promise.all(Array.from({ length: count }, (_, index) => isFree(first + index)));
    if (free.every(Boolean)) return first;
  }
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
    await once(server.close(), 'close');
    return true;
  } catch {
    return false;
  }
}

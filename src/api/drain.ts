import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { limits } from '../model/limits.ts';

const sweepMs = 20;

/** Gives a `close` that lets requests under way finish, and waits for no connection that is merely open. */
export function drainable(server: Server): () => Promise<void> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });

  return async () => {
    // A busy client's connection might never be seen idle.
    server.prependListener('request', (_request, response) => response.setHeader('connection', 'close'));
    // Node closes idle connections only once, and does not count one that has never been used as idle.
    const sweep = setInterval(() => {
      server.closeIdleConnections();
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    }, sweepMs);
    const deadline = setTimeout(() => server.closeAllConnections(), limits.drainMsMax);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(sweep);
    clearTimeout(deadline);
  };
}

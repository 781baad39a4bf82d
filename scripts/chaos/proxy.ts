import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

const host = '127.0.0.1';

/** Passes TCP from one loopback port to another, and can fail as a network does. */
export class FaultyProxy {
  readonly #port: number;
  readonly #server = createServer({ noDelay: true, allowHalfOpen: true });
  readonly #sockets = new Set<Socket>();
  #silent: 'answers' | 'both' | undefined;
  /** What has happened on one side that the other has not heard of. */
  #held: (() => void)[] = [];

  constructor(port: number, targetPort: number) {
    this.#port = port;
    this.#server.on('connection', (client) => {
      const target = connect({ host, port: targetPort, noDelay: true, allowHalfOpen: true });
      this.#relay(client, target, () => this.#silent === 'both');
      this.#relay(target, client, () => this.#silent !== undefined);
    });
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(this.#port, host), 'listening');
  }

  /** Refuses connections, as the port of a dead process does. */
  refuse(): void {
    this.#server.close();
  }

  /** Goes on accepting, but delivers nothing until `heal` or `reset`; not even the end of a connection. */
  silence(direction: 'answers' | 'both'): void {
    this.#silent = direction;
  }

  /** What was held arrives late, even where its sender has given up. */
  heal(): void {
    this.#silent = undefined;
    for (const deliver of this.#held.splice(0)) deliver();
  }

  /** Cuts every connection. What was held is lost. */
  reset(): void {
    this.#held = [];
    this.#silent = undefined;
    for (const socket of this.#sockets) abort(socket);
    this.#sockets.clear();
  }

  #relay(from: Socket, to: Socket, isSilent: () => boolean): void {
    const pass = (deliver: () => void) => (isSilent() ? this.#held.push(deliver) : deliver());
    this.#sockets.add(from);
    from.on('data', (chunk) => pass(() => to.writable && to.write(chunk)));
    from.on('end', () => pass(() => to.end()));
    from.on('error', () => pass(() => abort(to)));
    from.on('close', () => this.#sockets.delete(from));
  }
}

function abort(socket: Socket): void {
  // A socket that is opening or shutting down cannot send a reset.
  if (socket.readyState === 'open') socket.resetAndDestroy();
  else socket.destroy();
}

import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import Fastify from 'fastify';
import type { Https } from '../app/https.ts';
import type { Service } from '../app/service.ts';
import { messageOf, StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import { drain } from './drain.ts';
import { Connections } from './load/connections.ts';
import { createServer } from './load/node-server.ts';
import { noCompilers } from './no-compilers.ts';
import { badRequest, sendError } from './problem.ts';
import { routes } from './routes.ts';
import { refuseBytes, refuseRoute, refuseUrl } from './unrouted.ts';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Listener {
  readonly port: number;
  close(): Promise<void>;
}

/** Serves the routes on a server of the instance's own. */
export async function listen(service: Service, address: Address, identity?: Https['identity']): Promise<Listener> {
  const connections = new Connections();
  const app = Fastify({
    serverFactory: (serve) => createServer(serve, connections, identity),
    routerOptions: { maxParamLength: limits.headerBytesMax },
    frameworkErrors: refuseUrl,
    clientErrorHandler: refuseBytes,
    schemaController: noCompilers,
  });
  // With no parser, a request for an unknown route is refused before its body is read.
  app.removeAllContentTypeParsers();
  app.setNotFoundHandler(refuseRoute);
  app.setErrorHandler((error: { statusCode?: number }, _request, reply) => {
    const clientsFault = error.statusCode !== undefined && error.statusCode < 500;
    sendError(
      reply,
      clientsFault ? badRequest(`the request cannot be read: ${messageOf(error)}`) : error,
      service.logger,
    );
  });
  app.get('/', (_request, reply) => reply.redirect('docs'));
  await app.register(routes, { service });
  await app.ready();

  try {
    // Not `app.listen`: for `localhost` it opens a second server, which could not be drained.
    await once(app.server.listen(address), 'listening');
  } catch (error) {
    await app.close();
    throw listenError(error as NodeJS.ErrnoException, address);
  }
  return {
    port: (app.server.address() as AddressInfo).port,
    async close() {
      service.endWatches();
      await drain(app.server, connections);
      await app.close();
    },
  };
}

function listenError(cause: NodeJS.ErrnoException, { host, port }: Address): StillwellError {
  switch (cause.code) {
    case 'EADDRINUSE':
      return new StillwellError(
        'PORT_IN_USE',
        `port ${port} on ${host} is in use; stop what holds it, or choose another with --port`,
        { cause },
      );
    case 'EACCES':
    case 'ERR_SOCKET_BAD_PORT':
      return new StillwellError(
        'INVALID_SETTING',
        `this process may not listen on port ${port}; give --port one from 1024 to 65535`,
        { cause },
      );
    default:
      return new StillwellError(
        'INVALID_SETTING',
        `cannot listen on host ${JSON.stringify(host)} (${cause.code}); give --host an address of this machine, such as 127.0.0.1, or 0.0.0.0 for all of them`,
        { cause },
      );
  }
}

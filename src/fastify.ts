import { type Scope, routes as serviceRoutes } from './api/routes.ts';
import { type AnyHandle, serviceOf } from './app/handle.ts';

export interface RoutesOptions {
  /** What `start()` gave. Closing the server does not close it. */
  readonly app: AnyHandle;
}

/** A running app's routes, for a server of your own: `await server.register(routes, { app, prefix })`. */
export async function routes(scope: Scope, { app }: RoutesOptions): Promise<void> {
  await serviceRoutes(scope, { service: serviceOf(app) });
}

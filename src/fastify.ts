import { type Scope, routes as serviceRoutes } from './api/routes.ts';
import { accessOf, hasTokens } from './app/access.ts';
import type { AccessOptions } from './app/access-options.ts';
import { type AnyHandle, serviceOf } from './app/handle.ts';
import { StillwellError } from './model/errors.ts';

/** What is left out is as `start()` was told. */
export interface RoutesOptions extends AccessOptions {
  /** What `start()` gave. Closing the server does not close it. */
  readonly app: AnyHandle;
}

/** A running app's routes, for a server of your own: `await server.register(routes, { app, prefix })`. */
export async function routes(scope: Scope, { app, ...options }: RoutesOptions): Promise<void> {
  const service = serviceOf(app);
  const access = accessOf(options, service.access);
  if (service.peersComeThroughHost && hasTokens(access) && !hasTokens(service.access)) {
    const cause = 'other instances reach this one through these routes, and would have no token to show';
    throw new StillwellError('INVALID_SETTING', `${cause}; give the tokens to start() instead`);
  }
  await serviceRoutes(scope, { service, access });
}

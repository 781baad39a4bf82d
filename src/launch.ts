import type { Listener } from './api/server.ts';
import { Instance } from './app/instance.ts';
import { Lifecycle } from './app/lifecycle.ts';
import type { StartOptions } from './app/options.ts';
import { localUrl, type Settings, settingsOf } from './app/settings.ts';
import { type App, planOf } from './dsl/topology.ts';
import { hasCode } from './model/errors.ts';

export interface Launched {
  readonly instance: Instance;
  /** Where a user on this machine reaches it, if it listens. */
  readonly url: string | undefined;
  /** Rejects with what kept it from starting, once it has shut down. */
  readonly ready: Promise<void>;
  /** Resolves after `close`, and rejects with what ended it otherwise. */
  readonly closed: Promise<void>;
  close(): Promise<void>;
}

/** Checks the app and opens the port, both before anything is written, and starts the rest in the background. */
export async function launch(app: App, options: StartOptions): Promise<Launched> {
  const plan = planOf(app, options.appId);
  const settings = settingsOf(options);
  const life = new Lifecycle(plan, settings);
  const instance = new Instance(plan, settings, life);
  const listener = await listenIfAsked(instance, settings);
  const url = listener && localUrl(settings, listener.port);

  const failures: unknown[] = [];
  let end = (): void => {};
  const fail = (error: unknown): void => {
    if (!hasCode(error, 'CLOSED')) failures.push(error);
    end();
  };
  const shutDown = new Promise<void>((resolve) => {
    end = resolve;
  }).then(async () => {
    await life.handOff(failures.length === 0).catch(fail);
    await listener?.close().catch(fail);
    await life.close().catch(fail);
  });
  const closed = shutDown.then(() => (failures.length > 0 ? Promise.reject(failures[0]) : undefined));
  const ready = life.open(settings.advertise ?? url ?? 'local', fail).catch(async (error: unknown) => {
    fail(error);
    await closed;
    throw error;
  });
  // A caller may await either, or neither.
  for (const outcome of [ready, closed]) outcome.catch(() => {});
  const close = (): Promise<void> => {
    end();
    return shutDown;
  };
  return { instance, url, ready, closed, close };
}

async function listenIfAsked(instance: Instance, { host, port, https }: Settings): Promise<Listener | undefined> {
  if (port === undefined) return undefined;
  const { listen } = await import('./api/server.ts');
  return listen(instance, { host, port }, https.identity);
}

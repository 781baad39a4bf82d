import type { StillwellError } from '../model/errors.ts';
import type { Subtopology } from '../plan/plan.ts';
import type { Replica } from '../state/replica.ts';
import type { Environment } from './environment.ts';
import { GlobalCopy, type GlobalHooks } from './global-copy.ts';

/** This instance's copies of the app's global tables. */
export class Globals {
  /** By the store's name. */
  readonly copies: ReadonlyMap<string, GlobalCopy>;
  readonly #all: readonly GlobalCopy[];
  readonly #env: Environment;
  readonly #signal: AbortSignal;
  #ended: Promise<unknown> = Promise.resolve();

  constructor(env: Environment, hooks: Omit<GlobalHooks, 'reader'>, signal: AbortSignal) {
    this.#env = env;
    this.#signal = signal;
    this.#all = env.plan.globals.map(
      (plan) => new GlobalCopy(env, plan, { ...hooks, reader: env.log.reader() }, signal),
    );
    this.copies = new Map(this.#all.map((copy) => [copy.plan.store.name, copy]));
  }

  get isLoading(): boolean {
    return this.#all.some(({ isLoading }) => isLoading);
  }

  replicas(): Replica[] {
    return this.#all.flatMap(({ replica }) => replica ?? []);
  }

  /** Resolves once each has been loaded, or has stopped. */
  async start(): Promise<void> {
    const onFailure = (error: unknown): void => (this.#signal.aborted ? undefined : this.#env.fail(error));
    this.#ended = Promise.all(this.#all.map((copy) => copy.run().catch(onFailure)));
    await Promise.all(this.#all.map((copy) => copy.reach([], this.#signal)));
  }

  joinedBy({ nodes }: Subtopology): GlobalCopy[] {
    return this.#all.filter(({ plan }) =>
      nodes.some((node) => node.kind === 'global-join' && node.table.name === plan.store.name),
    );
  }

  /** A task must not go on against a table that has stopped, or its joins would miss for good. */
  whyStopped(part: Subtopology): StillwellError | undefined {
    return this.joinedBy(part).find(({ stopped }) => stopped)?.stopped;
  }

  /** After the signal has aborted. */
  async close(): Promise<void> {
    await this.#ended;
    await Promise.all(this.#all.map((copy) => copy.close().catch(this.#env.fail)));
  }
}

import { setMaxListeners } from 'node:events';
import type { Task } from '../engine/task.ts';
import { StillwellError } from '../model/errors.ts';
import type { StorePlan, Subtopology } from '../plan/plan.ts';
import { Barriers } from './barriers.ts';
import { Committer, type Sealed } from './committer.ts';
import { Effects } from './effects.ts';
import type { Environment } from './environment.ts';
import { FirstCatchUp } from './first-catch-up.ts';
import { Globals } from './globals.ts';
import { HostedTask, type TaskHooks } from './hosted-task.ts';
import { Member } from './member.ts';
import { parseTaskId, taskId } from './member-data.ts';
import { Memory } from './memory.ts';
import { Notices } from './notices.ts';
import { within } from './patience.ts';
import { Pulse } from './pulse.ts';
import { Pump } from './pump.ts';
import { purgeConsumed } from './purge.ts';

/** How long one waiting reader keeps commits from waiting for the interval. */
const hurryMs = 250;
/** How long a stop waits for the log. Work that it does not take is done again by the next owner. */
const farewellMsMax = 5000;

/** Runs the tasks that the group gives this instance. */
export class Runtime {
  readonly env: Environment;
  readonly tasks = new Map<string, HostedTask>();
  /** Notified when committed state, a task's condition or the host map changes. */
  readonly changed = new Pulse();
  readonly barriers: Barriers;
  readonly globals: Globals;
  readonly #closing = new AbortController();
  readonly #pump: Pump;
  readonly #effects: Effects;
  readonly #memory: Memory;
  readonly #committer: Committer;
  readonly #catchUp: FirstCatchUp;
  readonly #notices: Notices;
  readonly #taskHooks: TaskHooks;
  readonly #hostsOfStores = new Map<StorePlan, (HostedTask | undefined)[]>();
  readonly #closings = new Set<Promise<void>>();
  readonly #refusals = new WeakMap<HostedTask, StillwellError>();
  #fenced: Promise<void> = Promise.resolve();
  #hurryUntil = 0;
  #isStopping = false;
  member: Member | undefined;

  constructor(env: Environment) {
    const { signal } = this.#closing;
    setMaxListeners(0, signal);
    this.env = env;
    this.barriers = new Barriers(env, this.changed);
    this.#catchUp = new FirstCatchUp(env, this.barriers, this.changed, signal);
    this.#notices = new Notices(env.logger);
    const room = (): Promise<void> => this.#memory.room();
    this.globals = new Globals(env, { room, onCondition: () => this.#onGlobalCondition() }, signal);
    this.#memory = new Memory(env, this.tasks, this.globals, () => this.#pump.wake());
    this.#pump = new Pump(
      env,
      {
        isBlocked: () => this.#memory.isOpenFull || this.#memory.isCommittedFull || this.globals.isLoading,
        globalsCurrent: ({ subtopology }, run) =>
          Promise.all(this.globals.joinedBy(subtopology).map((copy) => copy.catchUp(run))),
        onSlice: () => this.#committer.wake(),
      },
      signal,
    );
    this.#effects = new Effects(env, {
      changed: this.changed,
      isActive: (hosted) => this.isActive(hosted),
      wake: (hosted) => this.#pump.wake(hosted),
      stop: (hosted, task, error) => this.#pump.stop(hosted, task, error),
    });
    this.#committer = new Committer(
      env,
      {
        tasks: this.tasks,
        member: () => this.member?.membership,
        isUrgent: () => this.#memory.isOpenFull || (this.#pump.isIdle && performance.now() < this.#hurryUntil),
        // Sealing makes room, and a seal that failed has left records to replay.
        onSealed: (sealed) => {
          for (const { hosted } of sealed) this.#pump.wake(hosted);
        },
        onPublished: (sealed) => this.#onPublished(sealed),
        onRefused: (hosted, error) => this.#refusals.set(hosted, error),
      },
      signal,
    );
    this.#taskHooks = {
      restoreReader: env.log.reader(),
      room,
      globals: this.globals.copies,
      onRunning: (hosted, task, run) => this.#onRunning(hosted, task, run),
    };
    for (const store of env.plan.stores.values()) this.#hostsOfStores.set(store, []);
  }

  async start(): Promise<void> {
    const { signal } = this.#closing;
    const writer = await this.#committer.claim();
    if (this.#isStopping) return;
    this.#background(this.#committer.run(writer));
    this.#background(this.#memory.run(signal));
    this.#background(purgeConsumed(this.env, this.tasks, signal));
    // Tasks that it took before its global tables were loaded would only stand still here.
    this.#background(this.globals.start().then(() => this.#join()));
  }

  #join(): void {
    if (this.#isStopping) return;
    this.member = new Member(this.env, {
      held: () => [...this.tasks.values()].filter(({ tenure }) => tenure !== 'closing').map(({ id }) => id),
      local: () => this.#tasksOnDisk(),
      onAssigned: (fenced) => {
        this.#fenced = fenced;
        this.#reconcile();
      },
      onExpelled: () => {
        for (const hosted of this.tasks.values()) this.#close(hosted);
      },
      onHosts: () => this.changed.notify(),
    });
  }

  /** The task that holds a store's partition here, if one does. */
  hostOf(store: StorePlan, partition: number): HostedTask | undefined {
    return this.#hostsOfStores.get(store)?.[partition];
  }

  /** Whether nobody can have committed more for this task than it shows. */
  isActive(hosted: HostedTask): boolean {
    return hosted.task !== undefined && this.member?.holdsLease() === true;
  }

  /** Brings the next commits forward for a reader who waits. */
  hurry(): void {
    this.#hurryUntil = performance.now() + hurryMs;
    this.#committer.wake();
  }

  /** Commits what has been processed, writes the stores out, and leaves the group. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    for (const hosted of this.tasks.values()) if (hosted.tenure === 'held') hosted.tenure = 'releasing';
    if (this.member !== undefined) await within(this.#committer.drain(), farewellMsMax, () => {});
    this.#closing.abort(new StillwellError('CLOSED', 'the instance is stopping'));
    for (const hosted of this.tasks.values()) this.#close(hosted);
    const left = this.member?.leave().catch(() => {});
    await Promise.all([left && within(left, farewellMsMax, () => {}), ...this.#closings, this.globals.close()]);
  }

  #reconcile(): void {
    if (this.#isStopping || this.member === undefined) return;
    const { assigned } = this.member;
    for (const hosted of this.tasks.values()) {
      if (assigned.has(hosted.id) || hosted.tenure !== 'held') continue;
      hosted.tenure = 'releasing';
      this.#background(this.#committer.drain().then(() => this.#close(hosted)));
    }
    for (const id of assigned) {
      if (this.tasks.has(id)) continue;
      const { name, partition } = parseTaskId(id);
      const subtopology = this.env.plan.subtopologies.find((part) => part.name === name) as Subtopology;
      const hosted = new HostedTask(this.env, this.#taskHooks, id, subtopology, partition);
      this.tasks.set(id, hosted);
      this.#route(hosted, hosted);
      hosted.restart(this.#fenced);
    }
    this.#committer.wake();
    this.changed.notify();
  }

  #close(hosted: HostedTask): void {
    if (hosted.tenure === 'closing') return;
    this.#route(hosted, undefined);
    const closing = hosted.close().then(() => {
      this.#closings.delete(closing);
      this.tasks.delete(hosted.id);
      this.#pump.wake();
      // The group may have given it back meanwhile.
      this.#reconcile();
    });
    this.#closings.add(closing);
    this.member?.settle();
    this.changed.notify();
  }

  #route({ subtopology, partition }: HostedTask, to: HostedTask | undefined): void {
    for (const store of subtopology.stores) (this.#hostsOfStores.get(store) ?? [])[partition] = to;
  }

  #onRunning(hosted: HostedTask, task: Task, signal: AbortSignal): void {
    const refusal = this.#refusals.get(hosted) ?? this.globals.whyStopped(hosted.subtopology);
    if (refusal === undefined) this.#pump.attach(hosted, task, signal);
    else this.#pump.stop(hosted, task, refusal);
    this.#effects.attach(hosted, task, signal);
    for (const store of hosted.subtopology.stores.filter(({ kind }) => kind !== 'internal')) {
      this.#background(this.#catchUp.follow(hosted, task, store).then(() => this.hurry()));
    }
    this.hurry();
    this.changed.notify();
  }

  #onGlobalCondition(): void {
    for (const hosted of this.tasks.values()) {
      const error = this.globals.whyStopped(hosted.subtopology);
      if (error && hosted.task && !hosted.task.stopped) this.#pump.stop(hosted, hosted.task, error);
    }
    this.#pump.wake();
    this.changed.notify();
  }

  #onPublished(sealed: readonly Sealed[]): void {
    for (const { hosted, batch } of sealed) this.#notices.add(hosted.id, batch.counts);
    this.#memory.trim();
    this.changed.notify();
  }

  #tasksOnDisk(): string[] {
    const { plan, layout, folder } = this.env;
    return plan.subtopologies.flatMap((part) =>
      Array.from({ length: layout.taskCount(part) }, (_, partition) => partition)
        .filter((partition) => part.stores.some(({ name }) => folder.has(name, partition)))
        .map((partition) => taskId(part.name, partition)),
    );
  }

  #background(work: Promise<void>): void {
    work.catch((error: unknown) => (this.#closing.signal.aborted ? undefined : this.env.fail(error)));
  }
}

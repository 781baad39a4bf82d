import type { Task } from '../engine/task.ts';
import type { PartitionOffset } from '../model/record.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { Barriers } from './barriers.ts';
import type { Environment } from './environment.ts';
import type { HostedTask } from './hosted-task.ts';
import { outlast } from './patience.ts';
import type { Pulse } from './pulse.ts';
import { caughtUpRegister } from './task-copy.ts';

/** Tells when a new store has worked through the input that preceded it. Until then its misses prove nothing. */
export class FirstCatchUp {
  readonly #env: Environment;
  readonly #barriers: Barriers;
  readonly #changed: Pulse;
  readonly #signal: AbortSignal;
  /** All of a store's partitions here share one barrier. */
  readonly #targets = new Map<StorePlan, Promise<PartitionOffset[]>>();

  constructor(env: Environment, barriers: Barriers, changed: Pulse, signal: AbortSignal) {
    this.#env = env;
    this.#barriers = barriers;
    this.#changed = changed;
    this.#signal = signal;
  }

  /** Resolves once the store has caught up, or this run of its task has ended. */
  async follow(hosted: HostedTask, task: Task, store: StorePlan): Promise<void> {
    const register = caughtUpRegister(store);
    if (!hosted.published?.registers.has(register)) {
      const target = await this.#targetOf(store);
      while (hosted.task === task && hosted.firstUnmet(target) !== undefined) await this.#changed.wait();
      if (hosted.task !== task) return;
    }
    task.note(register, 1);
    hosted.caughtUp.add(store);
    this.#changed.notify();
  }

  #targetOf(store: StorePlan): Promise<PartitionOffset[]> {
    const signal = this.#signal;
    const resolve = (): Promise<PartitionOffset[]> => this.#barriers.resolve(store.inputs, 'now', { signal });
    const target = this.#targets.get(store) ?? outlast(resolve, this.#env.logger, signal);
    this.#targets.set(store, target);
    return target;
  }
}

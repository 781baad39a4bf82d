import type { Task } from '../engine/task.ts';
import type { Environment } from './environment.ts';
import { chosenTopicSpec } from './layout.ts';
import { outlast } from './patience.ts';
import { Pulse } from './pulse.ts';
import type { UpstreamEnds } from './upstream-ends.ts';

/** A timer measures time that passes, while the wall clock can be set. This bounds how late that makes a task. */
const sleepMsMax = 60_000;

/** Wakes a task that waits for something else than input: the wall clock, a topic, or its upstream tasks' ends. */
export class Alarm {
  readonly #env: Environment;
  readonly #task: Task;
  readonly #ends: UpstreamEnds;
  readonly #stirred = new Pulse();
  #isResting = false;
  #ringsAtMs = Number.POSITIVE_INFINITY;
  #hasEnds = false;

  constructor(env: Environment, task: Task, ends: UpstreamEnds) {
    this.#env = env;
    this.#task = task;
    this.#ends = ends;
  }

  /** The task has done all that it can for now. */
  set(): void {
    this.#isResting = true;
    if (this.#dueAtMs() < this.#ringsAtMs) this.#stirred.notify();
  }

  async refreshEnds(): Promise<void> {
    if (!this.#task.needsEnds) return;
    this.#task.observeEnds(await this.#ends(this.#task.watchedTopics));
    this.#hasEnds = true;
  }

  async run(wake: () => void, signal: AbortSignal): Promise<void> {
    const { plan, log, layout, logger } = this.#env;
    signal.addEventListener('abort', () => this.#stirred.notify());
    while (!signal.aborted) {
      this.#ringsAtMs = this.#dueAtMs();
      const leftMs = this.#ringsAtMs - Date.now();
      if (leftMs > 0) {
        await this.#stirred.wait(Number.isFinite(leftMs) ? Math.min(leftMs, sleepMsMax) : leftMs);
        continue;
      }
      const topic = this.#task.neededTopic;
      if (topic !== undefined)
        layout.add(await outlast(() => log.ensure([chosenTopicSpec(plan, layout, topic)]), logger, signal));
      await this.refreshEnds();
      this.#isResting = false;
      wake();
    }
  }

  #dueAtMs(): number {
    const task = this.#task;
    if (!this.#isResting || task.stopped !== undefined) return Number.POSITIVE_INFINITY;
    return task.neededTopic !== undefined || (task.needsEnds && !this.#hasEnds) ? 0 : task.wakeAtMs;
  }
}

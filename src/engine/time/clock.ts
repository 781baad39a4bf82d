import { ancestorsOf, timeParentsOf } from '../../plan/graph.ts';
import type { Node } from '../../plan/nodes.ts';
import { streamTimeRegister } from '../../plan/stores.ts';
import type { Register } from '../checkpoint.ts';
import type { Context } from '../context.ts';
import { holdOf, type Upstreams, upstreamsOf } from './upstreams.ts';

export function clockOf(context: Context, name: string): Clock {
  return context.shared('clock', name, () => new Clock(context, name));
}

/** An operator's stream time: its highest timestamp, held back at the slowest upstream task. It commits with the stores. */
export class Clock {
  readonly #context: Context;
  readonly #name: string;
  readonly #seen: Register;
  readonly #now: Register;
  readonly #upstreams: Upstreams[] = [];
  #quietSinceMs: number;

  constructor(context: Context, name: string) {
    this.#context = context;
    this.#name = name;
    this.#seen = context.registers.get(`seen:${name}`, -1);
    this.#now = context.registers.get(streamTimeRegister(name), -1);
    this.#quietSinceMs = context.nowMs;
  }

  /** -1 before the first record. */
  get now(): number {
    return this.#now.value;
  }

  get seen(): number {
    return this.#seen.value;
  }

  observe(timestamp: number): void {
    this.#quietSinceMs = this.#context.nowMs;
    if (timestamp <= this.#seen.value) return;
    this.#seen.value = timestamp;
    this.#advance();
  }

  /** Makes it wait for the upstream tasks whose records reach `node`. */
  follow(node: Node): this {
    const ancestors = ancestorsOf([node], timeParentsOf);
    const upstreams = upstreamsOf(this.#context).filter(({ input }) => ancestors.has(input.node));
    if (upstreams.length === 0) return this;
    this.#upstreams.push(...upstreams);
    this.#context.chores.push({ owner: this.#name, isDue: () => this.#free > this.now, step: () => this.#advance() });
    return this;
  }

  /** Lets it run on with the wall clock while its input is quiet, until all within `spanMs` has closed. */
  closeWhenIdle(idleMs: number | undefined, spanMs: number): this {
    if (idleMs === undefined) return this;
    const context = this.#context;
    let savedSinceMs = this.#quietSinceMs;
    context.saveables.push({
      save: () => {
        savedSinceMs = this.#quietSinceMs;
      },
      rollback: () => {
        this.#quietSinceMs = savedSinceMs;
      },
    });
    const wakeAtMs = (): number => {
      const hasOpen = this.seen >= 0 && this.now < this.seen + spanMs;
      const isIdle = hasOpen && context.isCaughtUp && holdOf(this.#upstreams) === Number.POSITIVE_INFINITY;
      return isIdle ? this.#quietSinceMs + idleMs : Number.POSITIVE_INFINITY;
    };
    context.chores.push({
      owner: this.#name,
      wakeAtMs,
      isDue: () => context.nowMs >= this.#quietSinceMs + idleMs && wakeAtMs() <= context.nowMs,
      step: (): undefined => {
        const quietMs = Math.floor((context.nowMs - this.#quietSinceMs) / idleMs) * idleMs;
        this.#quietSinceMs += quietMs;
        this.#now.value = Math.min(this.now + quietMs, this.seen + spanMs);
      },
    });
    return this;
  }

  get #free(): number {
    return Math.min(this.#seen.value, holdOf(this.#upstreams));
  }

  #advance(): undefined {
    this.#now.value = Math.max(this.#now.value, this.#free);
  }
}

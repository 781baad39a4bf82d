import type { Fields } from '../../model/codecs/internal.ts';
import { timeKey } from '../../model/key-layout.ts';
import type { InputPlan } from '../../plan/plan.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import type { OpenStore } from '../../state/open-store.ts';
import type { Register } from '../checkpoint.ts';
import type { Context } from '../context.ts';
import { inUse, isMarked, type Mark, upstreamCount } from './mark.ts';

/** The end offset of each partition, by topic. */
export type Ends = ReadonlyMap<string, readonly number[]>;

const never = Number.POSITIVE_INFINITY;

/** One for each of a task's inputs that carries marks. */
export function upstreamsOf(context: Context): readonly Upstreams[] {
  const { plan, subtopology, topics } = context.setup;
  return context.shared('upstreams', '', () =>
    subtopology.inputs.filter((input) => isMarked(input, plan, topics)).map((input) => new Upstreams(context, input)),
  );
}

export function holdOf(all: readonly Upstreams[]): number {
  let hold = never;
  for (const upstreams of all) hold = Math.min(hold, upstreams.hold);
  return hold;
}

/** The tasks that write one internal topic. One lags until its mark has reached the end of its own input. */
export class Upstreams {
  readonly input: InputPlan;
  readonly inUse: Register;
  readonly #context: Context;
  readonly #marks: OpenStore<Fields>;
  readonly #count: number;
  /** Since when the time of each one that lags has stood still. */
  readonly #stalledSinceMs = new Map<number, number>();
  readonly #skipped = new Set<number>();
  #ends: Ends | undefined;
  #state: { readonly hold: number; readonly skipAtMs: number } | undefined;

  constructor(context: Context, input: InputPlan) {
    this.input = input;
    this.inUse = inUse(context, input);
    this.#context = context;
    this.#marks = context.store(input.marks as StoreSpec);
    this.#count = upstreamCount(input, context.setup.topics);
    context.saveables.push({ save: () => {}, rollback: () => this.#forget() });
    // Until the task has caught up, the mark that it waits for may be among what it has not read.
    const wakeAtMs = (): number => (this.inUse.value && context.isCaughtUp ? this.#assessed().skipAtMs : never);
    context.chores.push({
      owner: input.topic,
      wakeAtMs,
      isDue: () => wakeAtMs() <= context.nowMs,
      step: () => this.#skipStalled(),
    });
  }

  /** The time of the slowest one that lags. */
  get hold(): number {
    return this.inUse.value ? this.#assessed().hold : never;
  }

  /** They must have been read after the records that the task is given next. */
  observeEnds(ends: Ends): void {
    this.#ends = ends;
    this.#forget();
  }

  hear(mark: Mark): void {
    // One that reads on, while its time stands still, must not hold this task for ever either.
    if (mark.time > (this.#markOf(mark.from)?.time ?? -1)) this.#trust(mark.from);
    this.#marks.put(timeKey(mark.from), [mark]);
    this.#forget();
  }

  #markOf(from: number): Mark | undefined {
    return this.#marks.cell(timeKey(from)).value?.[0] as Mark | undefined;
  }

  #trust(from: number): void {
    this.#stalledSinceMs.delete(from);
    this.#skipped.delete(from);
  }

  #forget(): void {
    this.#state = undefined;
  }

  #assessed(): { readonly hold: number; readonly skipAtMs: number } {
    if (this.#state !== undefined) return this.#state;
    let hold = never;
    let stalledSinceMs = never;
    for (let from = 0; from < this.#count; from++) {
      const mark = this.#markOf(from);
      const lags = this.#lags(from, mark);
      if (!lags) this.#trust(from);
      if (!lags || this.#skipped.has(from)) continue;
      const sinceMs = this.#stalledSinceMs.get(from) ?? this.#context.nowMs;
      this.#stalledSinceMs.set(from, sinceMs);
      stalledSinceMs = Math.min(stalledSinceMs, sinceMs);
      hold = Math.min(hold, mark?.time ?? -1);
    }
    this.#state = { hold, skipAtMs: stalledSinceMs + this.#context.setup.plan.upstreamTimeoutMs };
    return this.#state;
  }

  #lags(from: number, mark: Mark | undefined): boolean {
    const ends = this.#ends;
    if (ends === undefined || mark?.isHeld) return true;
    return this.input.feeders.some((topic) => (mark?.offsets[topic] ?? 0) < (ends.get(topic)?.[from] ?? 0));
  }

  #skipStalled(): undefined {
    const { nowMs, setup, tally } = this.#context;
    for (const [from, sinceMs] of this.#stalledSinceMs) {
      if (sinceMs + setup.plan.upstreamTimeoutMs > nowMs) continue;
      this.#stalledSinceMs.delete(from);
      this.#skipped.add(from);
      tally.skippedUpstreams++;
    }
    this.#forget();
  }
}

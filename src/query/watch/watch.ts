import { setMaxListeners } from 'node:events';
import { StillwellError } from '../../model/errors.ts';
import type { ReadOptions } from '../answers.ts';
import { type ReadTerms, termsOf } from '../read-terms.ts';
import type { Change, Step } from './change.ts';
import { Outdated } from './changelog.ts';
import { EventIds } from './event-id.ts';
import { type Holder, Share } from './memory.ts';
import { partitionsOf, type Scope } from './scope.ts';
import { Snapshot } from './snapshot.ts';
import type { Source } from './source.ts';
import { type Start, Tail } from './tail.ts';

/** A fault that a new snapshot does not cure must not bring one after another. */
const resetIntervalMsMin = 1000;

/**
 * One watcher: a snapshot, and then a tail. Its consumer takes a step at a time with `poll`, so nothing is on its way
 * that `id` does not account for, and calls `changed` when there is none, and at times in between.
 */
export class Watch implements Holder {
  readonly #sourceNow: () => Source;
  readonly #scope: Scope;
  readonly #options: ReadOptions;
  readonly #share: Share;
  readonly #ending = new AbortController();
  #source: Source;
  #ids: EventIds;
  #phase: Snapshot | Tail | undefined;
  #resetReason: string | undefined;
  #resetAt = Number.NEGATIVE_INFINITY;
  #terms: ReadTerms | undefined;
  #isFilling = false;
  /** Held until the next `poll`, since the consumer has it until then. */
  #given: Change | undefined;
  #isDry = false;
  #onWake: (() => void) | undefined;
  isAwaited = true;

  constructor(sourceNow: () => Source, scope: Scope, options: ReadOptions) {
    this.#sourceNow = sourceNow;
    this.#scope = scope;
    this.#options = options;
    this.#source = sourceNow();
    this.#ids = new EventIds(this.#source.changelog, scope);
    this.#share = new Share(this.#source.commons.memory, this);
    setMaxListeners(0, this.signal);
  }

  /** Aborts when the watch ends, with what `poll` then throws. */
  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  /** Resumes after the last step. */
  get id(): string {
    return this.#ids.format(this.#phase instanceof Tail ? this.#phase.tracks : []);
  }

  /** Rejects if it cannot resume or read a first page. */
  async open(lastEventId: string | undefined): Promise<void> {
    const { fault, topic } = this.#source.changelog;
    if (fault !== undefined) throw fault;
    const standings = lastEventId ? this.#ids.parse(lastEventId) : undefined;
    if (!Array.isArray(standings)) return this.#fill(this.#startOver(standings));
    const partitions = partitionsOf(this.#scope, topic.partitions);
    this.#follow(standings.map((standing, at) => ({ ...standing, partition: partitions[at] as number })));
  }

  poll(): Step | undefined {
    this.#letGo();
    this.signal.throwIfAborted();
    this.isAwaited = false;
    try {
      const step = this.#next();
      if (step?.type === 'change') this.#given = step;
      this.#isDry = step === undefined;
      return step;
    } catch (error) {
      this.close(error);
      throw error;
    }
  }

  /** Resolves when there may be more to take, and it is this watcher's turn. */
  async changed(): Promise<void> {
    this.isAwaited = true;
    const hasKeptUp = this.#isDry;
    if (hasKeptUp) await new Promise<void>((resolve) => (this.#onWake = resolve));
    if (!this.signal.aborted) await this.#source.commons.pacer.turn(hasKeptUp);
  }

  readonly wake = (): void => {
    this.#isDry = false;
    this.#onWake?.();
    this.#onWake = undefined;
  };

  shed(): void {
    this.#phase?.shed();
  }

  close(reason?: unknown): void {
    if (this.signal.aborted) return;
    this.#ending.abort(reason);
    this.#letGo();
    this.#phase?.close();
    this.#share.close();
    this.wake();
  }

  #next(): Step | undefined {
    const phase = this.#phase;
    const reason = this.#resetReason;
    this.#resetReason = undefined;
    if (reason !== undefined) return { type: 'reset', reason };
    if (phase instanceof Snapshot) return phase.take() ?? this.#turnPage(phase);
    try {
      return phase?.take();
    } catch (error) {
      if (!(error instanceof Outdated)) throw error;
      if (performance.now() - this.#resetAt < resetIntervalMsMin)
        throw new StillwellError('UNAVAILABLE', `the store cannot be followed: ${error.message}; try again`);
      this.#resetAt = performance.now();
      this.#startOver(error.message);
      return this.#next();
    }
  }

  #turnPage(snapshot: Snapshot): Step | undefined {
    const { starts } = snapshot;
    if (starts !== undefined) {
      this.#follow(starts);
      return { type: 'ready', stale: snapshot.isStale };
    }
    if (!this.#isFilling) this.#fill(snapshot).then(this.wake, (error: unknown) => this.close(error));
    return undefined;
  }

  /** Each page has the whole timeout, but `after` is worked out once. */
  async #fill(snapshot: Snapshot): Promise<void> {
    const { commons, changelog } = this.#source;
    this.#isFilling = true;
    const options = this.#terms ? { ...this.#options, after: [] } : this.#options;
    const terms = await termsOf(commons.runtime, changelog.store, options);
    this.#terms ??= terms;
    await snapshot.fill({ ...this.#terms, deadline: terms.deadline }, this.signal);
    this.#isFilling = false;
  }

  #startOver(reason: string | undefined): Snapshot {
    this.#phase?.close();
    this.#resetReason = reason;
    this.#source = this.#sourceNow();
    this.#ids = new EventIds(this.#source.changelog, this.#scope);
    this.#phase = new Snapshot(this.#source, this.#scope, this.#share);
    return this.#phase;
  }

  #follow(starts: readonly Start[]): void {
    this.#phase = new Tail(this.#source, this.#scope, this.#share, starts, this.wake);
  }

  #letGo(): void {
    if (this.#given !== undefined) this.#share.release(this.#given);
    this.#given = undefined;
  }
}

import { StillwellError } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { Pulse } from '../../runtime/pulse.ts';
import type { Change } from './change.ts';

/** A watcher's slot for a change that others may hold too. */
const slotBytes = 48;
/** So much costs no more than a connection. It is always granted, so that one who keeps up never waits for memory. */
const grantedBytes = 16 * 1024;
const reliefMs = 50;

export interface Holder {
  /** Whether its consumer waits for it, and not the other way round. */
  readonly isAwaited: boolean;
  /** Lets go of all that it can read again. */
  shed(): void;
  close(reason: unknown): void;
}

/** What all of an instance's watchers hold. A change that many share counts once. */
export class Memory {
  readonly shares = new Set<Share>();
  readonly #freed = new Pulse();
  #bytes = 0;
  #fullSince: number | undefined;
  #relief: NodeJS.Timeout | undefined;

  get bytes(): number {
    return this.#bytes;
  }

  get isFull(): boolean {
    return this.#fullSince !== undefined;
  }

  add(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes >= limits.allWatchersBytesMax) this.#fullSince ??= performance.now();
    else if (this.isFull) {
      this.#fullSince = undefined;
      this.#freed.notify();
    }
    if (this.#isTight) this.#relief ??= setTimeout(() => this.#relieve(), 0);
  }

  async room(signal: AbortSignal): Promise<void> {
    while (this.isFull) await this.#freed.waitUnless(signal);
    signal.throwIfAborted();
  }

  get #isTight(): boolean {
    return this.#bytes > (limits.allWatchersBytesMax * 3) / 4;
  }

  /** Slow watchers give way first. One is ended only if what cannot be read again keeps the others waiting. */
  #relieve(): void {
    const largestFirst = [...this.shares].sort((a, b) => b.bytes + b.pinnedBytes - a.bytes - a.pinnedBytes);
    for (const { holder } of largestFirst) if (this.#isTight && !holder.isAwaited) holder.shed();
    if (performance.now() - (this.#fullSince ?? Number.POSITIVE_INFINITY) > limits.slowClientMs) {
      const cause = 'this watch holds memory that others wait for; resume it, and read faster or watch fewer rows';
      for (const { holder } of largestFirst) if (this.#isTight) holder.close(new StillwellError('OVERLOADED', cause));
    }
    this.#relief = this.#isTight ? setTimeout(() => this.#relieve(), reliefMs).unref() : undefined;
  }
}

/** What one watcher holds. */
export class Share {
  readonly holder: Holder;
  readonly #memory: Memory;
  /** Of its changes, shared or not. */
  bytes = 0;
  /** Of its notes on a snapshot. */
  pinnedBytes = 0;

  constructor(memory: Memory, holder: Holder) {
    this.#memory = memory;
    this.holder = holder;
    memory.shares.add(this);
  }

  get isFull(): boolean {
    return this.bytes >= limits.watcherBytesMax;
  }

  admits({ bytes }: Change): boolean {
    return this.bytes + bytes <= grantedBytes || !(this.isFull || this.#memory.isFull);
  }

  hold(change: Change): void {
    this.bytes += change.bytes;
    this.#memory.add(slotBytes + (change.holders++ === 0 ? change.bytes : 0));
  }

  release(change: Change): void {
    this.bytes -= change.bytes;
    this.#memory.add(-slotBytes - (--change.holders === 0 ? change.bytes : 0));
  }

  pin(bytes: number): void {
    this.pinnedBytes += bytes;
    this.#memory.add(bytes);
  }

  close(): void {
    this.#memory.shares.delete(this);
  }
}

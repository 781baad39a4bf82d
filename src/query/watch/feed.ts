import { setImmediate } from 'node:timers/promises';
import type { Reader } from '../../log/log.ts';
import type { StoreKey } from '../../model/codec.ts';
import { splitHead } from '../../model/key-layout.ts';
import { sliceMs } from '../../runtime/pacing.ts';
import type { Change, Place } from './change.ts';
import type { Changelog } from './changelog.ts';

const lookMs = 1000;
/** A read that waits says nothing while the log is out of reach, so only asking tells that nothing has changed. */
const confirmMs = 10_000;

export interface Follower {
  /** If it wants one key alone: what that key's rows start with. */
  readonly head: StoreKey | undefined;
  offer(change: Change): void;
  /** The feed has failed. The follower reads for itself, and so meets the fault in its own time. */
  detach(): void;
}

/** One partition's newest changes, read and decoded once for all who have caught up. It waits for none of them. */
export class Feed implements Place {
  readonly #changelog: Changelog;
  /** By their `head`, so that a change costs nothing for those who watch other keys. */
  readonly #followers = new Map<StoreKey | undefined, Set<Follower>>();
  readonly #onEnd: () => void;
  readonly #timer = setInterval(() => this.#look(), lookMs).unref();
  #reading = new AbortController();
  #isConfirming = false;
  /** Just past the last change that it has offered. Only markers lie between this and `offset`. */
  #quietFrom: number;
  offset: number;
  sinceMs: number;

  /** `from` is the partition's end. It ends with its last follower, so the caller gives it one at once. */
  constructor(changelog: Changelog, reader: Reader, partition: number, from: Place, onEnd: () => void) {
    this.#changelog = changelog;
    this.#onEnd = onEnd;
    this.#quietFrom = from.offset;
    this.offset = from.offset;
    this.sinceMs = from.sinceMs;
    this.#run(reader, partition).catch(() => {
      for (const follower of [...this.#followers.values()].flatMap((some) => [...some])) follower.detach();
    });
  }

  /** Takes a follower that has read up to `offset`, unless it would miss something. */
  join(follower: Follower, offset: number): boolean {
    if (offset < this.#quietFrom) return false;
    this.#followers.set(follower.head, (this.#followers.get(follower.head) ?? new Set()).add(follower));
    return true;
  }

  leave(follower: Follower): void {
    const some = this.#followers.get(follower.head);
    if (some?.delete(follower) && some.size === 0) this.#followers.delete(follower.head);
    if (this.#followers.size > 0) return;
    clearInterval(this.#timer);
    this.#reading.abort();
    this.#onEnd();
  }

  async #run(reader: Reader, partition: number): Promise<void> {
    const changelog = this.#changelog;
    do {
      if (this.#reading.signal.aborted) this.#reading = new AbortController();
      const { signal } = this.#reading;
      try {
        const { changes, next } = await changelog.read(reader, partition, this, !this.#isConfirming, signal);
        await changelog.shown(partition, next.offset, signal);
        await this.#spread(changes);
        this.offset = next.offset;
        this.sinceMs = next.sinceMs;
        this.#isConfirming = false;
      } catch (error) {
        if (error !== signal.reason) throw error;
      }
    } while (this.#followers.size > 0);
  }

  async #spread(changes: Iterable<Change>): Promise<void> {
    const isWindowed = this.#changelog.store.windows !== undefined;
    let sliceEndsAt = performance.now() + sliceMs;
    for (const change of changes) {
      const head = isWindowed ? change.key.slice(0, splitHead(change.key)[1]) : change.key;
      for (const follower of this.#followers.get(undefined) ?? []) follower.offer(change);
      for (const follower of this.#followers.get(head) ?? []) follower.offer(change);
      this.offset = change.offset + 1;
      this.#quietFrom = this.offset;
      if (performance.now() < sliceEndsAt) continue;
      await setImmediate();
      sliceEndsAt = performance.now() + sliceMs;
    }
  }

  #look(): void {
    const isDue = !this.#isConfirming && Date.now() - this.sinceMs > confirmMs;
    if (!isDue && this.#changelog.fault === undefined) return;
    this.#isConfirming = true;
    this.#reading.abort();
  }
}

import { setMaxListeners } from 'node:events';
import { limits } from '../../model/limits.ts';
import type { Change } from './change.ts';
import { Outdated } from './changelog.ts';
import type { Standing } from './event-id.ts';
import type { Share } from './memory.ts';
import type { PageMarks } from './page-marks.ts';
import type { Scope } from './scope.ts';
import type { Source } from './source.ts';
import { Track, type TrackHost } from './track.ts';

const readsAtOnce = 4;

export interface Start extends Standing {
  readonly partition: number;
  readonly marks?: PageMarks;
}

/** One watcher's changes from some place on, in all its partitions, which take turns. */
export class Tail implements TrackHost {
  readonly source: Source;
  readonly scope: Scope;
  readonly share: Share;
  readonly tracks: readonly Track[];
  readonly #wake: () => void;
  readonly #ending = new AbortController();
  readonly #due = new Set<Track>();
  readonly #behind: Set<Track>;
  readonly #reading = new Set<Track>();
  /** From the time that it is shed until its consumer is back. */
  #isPaused = false;
  #failure: { readonly error: unknown } | undefined;

  constructor(source: Source, scope: Scope, share: Share, starts: readonly Start[], wake: () => void) {
    this.source = source;
    this.scope = scope;
    this.share = share;
    this.#wake = wake;
    this.tracks = starts.map((start) => new Track(this, start.partition, start, start.marks));
    this.#behind = new Set(this.tracks);
    setMaxListeners(0, this.#ending.signal);
  }

  /** The next change, which the caller releases. It throws a fault only once all that came before has been given. */
  take(): Change | undefined {
    this.#isPaused = false;
    if (this.#behind.size > 0 && this.share.bytes < limits.watcherBytesMax / 2) this.#catchUp();
    for (const track of this.#due) {
      this.#due.delete(track);
      const change = track.take();
      if (track.isDue) this.#due.add(track);
      if (change !== undefined) return change;
    }
    if (this.#failure !== undefined) throw this.#failure.error;
    if (this.share.isFull) throw new Outdated('the id is from just after a snapshot during which much changed');
    this.#catchUp();
    return undefined;
  }

  onDue(track: Track): void {
    this.#due.add(track);
    this.#wake();
  }

  onBehind(track: Track): void {
    this.#behind.add(track);
    this.#wake();
  }

  shed(): void {
    this.#isPaused = true;
    for (const track of this.tracks) track.shed();
  }

  close(): void {
    this.#isPaused = true;
    this.#ending.abort();
    for (const track of this.tracks) track.close();
  }

  #catchUp(): void {
    for (const track of this.#behind) {
      if (this.#reading.size >= readsAtOnce || this.#failure !== undefined || this.#isPaused) return;
      if (this.#reading.has(track)) continue;
      this.#behind.delete(track);
      if (!track.attach()) void this.#read(track);
    }
  }

  /** It reads on while there is room, so that a slow watcher is left with each row's latest change. */
  async #read(track: Track): Promise<void> {
    this.#reading.add(track);
    const hasRoom = await this.source.catchUpTurns
      .run(() => track.readOn(this.#ending.signal))
      .catch((error: unknown) => {
        this.#failure ??= { error };
        return false;
      });
    this.#reading.delete(track);
    if (track.isDue) this.#due.add(track);
    if (hasRoom) this.#catchUp();
    else this.#behind.add(track);
    this.#wake();
  }
}

import type { StoreKey } from '../../model/codec.ts';
import { Backlog } from './backlog.ts';
import type { Change, Place } from './change.ts';
import { Outdated } from './changelog.ts';
import type { Standing } from './event-id.ts';
import type { Feed, Follower } from './feed.ts';
import type { Share } from './memory.ts';
import type { PageMarks } from './page-marks.ts';
import { includes, type Scope } from './scope.ts';
import type { Source } from './source.ts';

export interface TrackHost {
  readonly source: Source;
  readonly scope: Scope;
  readonly share: Share;
  /** It has a change to give. */
  onDue(track: Track): void;
  /** It has lost its feed. */
  onBehind(track: Track): void;
}

/**
 * One watcher in one partition. At the end of the changelog it follows the shared feed. Otherwise, and when its
 * watcher has no more room, the log keeps its changes, and it reads them for itself.
 */
export class Track implements Follower, Standing {
  readonly head: StoreKey | undefined;
  readonly seenTo: number;
  readonly #host: TrackHost;
  readonly #partition: number;
  /** Say which changes below `seenTo` its snapshot had. One that resumes has none, and gives each row's last. */
  #marks: PageMarks | undefined;
  /** Where it reads on. A feed that has passed this stands in for it. */
  #next: Place;
  #feed: Feed | undefined;
  #backlog: Backlog | undefined;

  constructor(host: TrackHost, partition: number, { offset, sinceMs, seenTo }: Standing, marks?: PageMarks) {
    this.head = host.scope.head;
    this.seenTo = seenTo;
    this.#host = host;
    this.#partition = partition;
    this.#marks = marks;
    this.#next = { offset, sinceMs };
  }

  /** Of the first change that the watcher has not been given. */
  get offset(): number {
    return (this.#backlog?.first ?? this.#reached).offset;
  }

  get sinceMs(): number {
    return (this.#backlog?.first ?? this.#reached).sinceMs;
  }

  get isDue(): boolean {
    return this.#backlog?.first !== undefined && !this.#isWithheld;
  }

  /** The caller releases it. */
  take(): Change | undefined {
    const change = this.isDue ? this.#backlog?.shift() : undefined;
    this.#tidy();
    return change;
  }

  offer(change: Change): void {
    if (change.offset >= this.#next.offset && !this.#keep(change)) this.detach();
  }

  detach(): void {
    const { offset, sinceMs } = this.#reached;
    this.#next = { offset, sinceMs };
    this.#feed?.leave(this);
    this.#feed = undefined;
    this.#host.onBehind(this);
  }

  /** Joins the feed if it has caught up with it. To be ahead of it takes a read's proof that the log goes that far. */
  attach(isProven = false): boolean {
    const feed = this.#host.source.feeds.get(this.#partition);
    const { offset } = this.#next;
    if (feed === undefined || this.#isWithheld || (offset > feed.offset && !isProven)) return false;
    if (!feed.join(this, offset)) return false;
    this.#feed = feed;
    this.#tidy();
    return true;
  }

  /** Reads once for itself. Gives false if its backlog was shed meanwhile, or could not take it all. */
  async readOn(signal: AbortSignal): Promise<boolean> {
    const { source } = this.#host;
    const { memory, pacer, readers } = source.commons;
    const from = this.#next;
    await memory.room(signal);
    const { changes, next, isAtEnd } = await source.changelog.read(
      readers.behind,
      this.#partition,
      from,
      false,
      signal,
    );
    await pacer.turn();
    if (signal.aborted || this.#next !== from) return false;
    for (const change of changes) {
      if (!this.#keep(change)) return false;
      this.#next = { offset: change.offset + 1, sinceMs: from.sinceMs };
    }
    this.#next = next;
    if (isAtEnd && this.#isWithheld) throw new Outdated('the log does not have the changes since then');
    if (isAtEnd) source.startFeed(this.#partition, next);
    if (!this.attach(true)) this.#host.onBehind(this);
    return true;
  }

  /** Goes back to the first change that it has not given. */
  shed(): void {
    const first = this.#backlog?.first;
    if (first === undefined) return;
    this.detach();
    this.#next = { offset: first.offset, sinceMs: first.sinceMs };
    for (let change = this.#backlog?.shift(); change; change = this.#backlog?.shift()) this.#host.share.release(change);
    this.#backlog = undefined;
  }

  close(): void {
    this.shed();
    this.detach();
    this.#marks?.forget();
  }

  get #reached(): Place {
    return this.#feed !== undefined && this.#feed.offset >= this.#next.offset ? this.#feed : this.#next;
  }

  get #isWithheld(): boolean {
    return this.#marks === undefined && this.#next.offset < this.seenTo;
  }

  /** False if there is no room for it. */
  #keep(change: Change): boolean {
    const { scope, share } = this.#host;
    if (!includes(scope, change.key) || (change.offset < this.seenTo && this.#marks?.covers(change))) return true;
    if (!share.admits(change)) return false;
    share.hold(change);
    this.#backlog ??= new Backlog();
    const replaced = this.#backlog.put(change);
    if (replaced !== undefined) share.release(replaced);
    else this.#host.onDue(this);
    return true;
  }

  #tidy(): void {
    if (this.#backlog?.first === undefined) this.#backlog = undefined;
    if (this.offset >= this.seenTo) this.#marks?.forget();
  }
}

import type { Window } from './window.ts';

// Over HTTP, `type` is the event's name, `id` is its id, and the other fields are its data.

interface Resumable {
  /** Opaque. A watch that is given it as `lastEventId` goes on after this event, or begins with `reset`. */
  readonly id: string;
}

interface OfRow<K> extends Resumable {
  readonly key: K;
  readonly timestamp: number;
  /** In a processor's store, where several partitions may hold one key. */
  readonly partition?: number;
}

/** A row as it is now: one of those that were there, or a later change. */
export interface WatchRow<K, V> extends OfRow<K> {
  readonly type: 'row';
  readonly value: V;
}

/** The row is gone. The watcher may never have had it. */
export interface WatchDelete<K> extends OfRow<K> {
  readonly type: 'delete';
}

/** All the rows that were there have been given. A watch that resumes does not say it again. */
export interface WatchReady extends Resumable {
  readonly type: 'ready';
  /** True unless confirmed actives gave them all. What they lacked follows as changes. */
  readonly stale: boolean;
}

/** Forget every row: the current ones follow, and then `ready`. */
export interface WatchReset extends Resumable {
  readonly type: 'reset';
  /** For people. */
  readonly reason: string;
}

export type WatchEvent<K = unknown, V = unknown> = WatchRow<K, V> | WatchDelete<K> | WatchReady | WatchReset;

/** Of a window or session store, where a row is one window of a key. */
export type WindowedWatchEvent<K = unknown, V = unknown> =
  | (WatchRow<K, V> & { readonly window: Window })
  | (WatchDelete<K> & { readonly window: Window })
  | WatchReady
  | WatchReset;

/** Which rows to watch: one key, or those within the bounds, which are inclusive. */
export interface WatchFilter<K = unknown> {
  readonly key?: K | undefined;
  readonly prefix?: K | undefined;
  readonly from?: K | undefined;
  readonly to?: K | undefined;
}

import type { HeaderChanges, RecordInfo } from './record-info.ts';
import type { Window } from './window.ts';

/** What is left out is that of the record being processed. */
export interface Forwarded<K, V> {
  readonly key?: K;
  readonly value: V;
  readonly timestamp?: number;
  readonly headers?: HeaderChanges;
}

/** Valid until the call that it was given to returns. */
export interface ProcessorContext<K, V, Stores> {
  readonly stores: Stores;
  /** On a schedule, it has only the partition and the time. */
  readonly record: RecordInfo;
  readonly streamTime: number;
  readonly wallClockTime: number;
  forward(record: Forwarded<K, V>): void;
}

/** `from` and `to` are inclusive. */
export interface KeyBounds<K> {
  readonly from?: K;
  readonly to?: K;
  readonly prefix?: K;
  readonly reverse?: boolean;
}

export interface StoredRow<K, V> {
  readonly key: K;
  readonly value: V;
  /** That of the record that wrote it. */
  readonly timestamp: number;
}

export interface StoredWindow<K, V> extends StoredRow<K, V> {
  readonly window: Window;
}

// A processor sees its own partition of a store. Values are copies, and a store may be written while it is scanned.

export interface KeyValueStore<K, V> {
  get(key: K): V | undefined;
  put(key: K, value: V): void;
  delete(key: K): void;
  scan(bounds?: KeyBounds<K>): Iterable<StoredRow<K, V>>;
}

/** `since` and `until` are window starts, half-open. */
export interface StartBounds {
  readonly since?: number;
  readonly until?: number;
}

/** `At` names a window: its start, or a session's start and end. */
export interface WindowedStore<K, V, At> {
  get(key: K, window: At): V | undefined;
  put(key: K, window: At, value: V): void;
  delete(key: K, window: At): void;
  /** One key's windows, by start. */
  windows(key: K, bounds?: StartBounds & { readonly reverse?: boolean }): Iterable<StoredWindow<K, V>>;
  scan(bounds?: KeyBounds<K>): Iterable<StoredWindow<K, V>>;
}

export type WindowStore<K, V> = WindowedStore<K, V, number>;
export type SessionStore<K, V> = WindowedStore<K, V, Window>;

import type { Window } from '../model/window.ts';
import type { Described } from './catalog.ts';
import type { WireCodec } from './codecs.ts';

// The handle's results, which test/types holds these to.

export interface StoreRow<K, V> {
  readonly key: K;
  readonly value: V;
  readonly timestamp: number;
}

export interface ScannedRow<K, V> extends StoreRow<K, V> {
  /** In a processor's store, where several partitions may hold one key. */
  readonly partition?: number;
}

export interface ScannedWindow<K, V> extends ScannedRow<K, V> {
  readonly window: Window;
  readonly closed: boolean;
}

/** In a scan of an index, a row comes once for each of its keys there. */
export interface Indexed {
  readonly indexKey: unknown;
}

export interface KeyWindow<V> extends Window {
  readonly value: V;
  readonly timestamp: number;
  /** Whether stream time has passed its end and grace period, so that it takes no more records. */
  readonly closed: boolean;
}

export interface KeyVersion<V> {
  /** Null where the key was deleted. */
  readonly value: V | null;
  readonly timestamp: number;
}

export type JsonRow = Record<string, unknown>;

/** Gives a row, a window, a version or an event its real types, in place. */
export function decodeRow<Row>(store: Described, row: JsonRow, index?: WireCodec): Row {
  if (row.key !== undefined) row.key = store.key.fromJson(row.key);
  if (row.value != null) row.value = store.value.fromJson(row.value);
  if (index !== undefined) row.indexKey = index.fromJson(row.indexKey);
  return row as Row;
}

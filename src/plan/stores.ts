import type { AnyCodec, StoreKey } from '../model/codec.ts';
import { fieldsCodec, rowKeyCodec } from '../model/codecs/internal.ts';
import { windowedCodec } from '../model/codecs/windowed.ts';
import { timeKey } from '../model/key-layout.ts';

export type TimeBase = 'event-time' | 'wall-clock';

export interface WindowShape {
  /** Undefined for sessions. */
  readonly sizeMs: number | undefined;
  /** A window is closed once `end + closesAfterMs <= stream time`. */
  readonly closesAfterMs: number;
  readonly retentionMs: number;
  /** Names the stream time that closes it. A table derived from a windowed one shares that one's. */
  readonly clock: string;
}

export interface Expiry {
  readonly by: TimeBase;
  /** When a row that is written at `nowMs` expires; null for never. */
  readonly deadline: (value: unknown, key: unknown, nowMs: number) => unknown;
}

export interface IndexSpec {
  readonly name: string;
  readonly key: AnyCodec;
  readonly of: (value: unknown, key: unknown) => unknown;
  readonly version: number;
  /** Holds its entries. A global table has no task, and keeps them itself. */
  readonly entries: StoreSpec;
}

export interface StoreSpec {
  readonly name: string;
  /** An `internal` store is an operator's own, and cannot be read from outside. */
  readonly kind: 'key-value' | 'window' | 'session' | 'versioned' | 'global' | 'internal';
  /** The key that is asked for, and that picks the partition. */
  readonly key: AnyCodec;
  /** The key of a row and of its changelog record: `key`, with the window if there is one. */
  readonly rowKey: AnyCodec;
  readonly value: AnyCodec;
  readonly expose: boolean;
  /** The version of its values, which is 1 unless the app says otherwise. */
  readonly version?: number;
  readonly migrate?: (old: unknown, version: number) => unknown;
  readonly indexes?: readonly IndexSpec[];
  readonly windows?: WindowShape;
  /** How far back a versioned store answers. Its own rows are the latest values, and `aside` has the rest. */
  readonly historyMs?: number;
  readonly expiry?: Expiry;
  /** Its timers and history, kept apart so that its own changelog holds nothing but its rows. */
  readonly aside?: StoreSpec;
  /** A processor may write a key on any partition, and not only on the key's own. */
  readonly isScattered?: boolean;
}

/** The name of the register that holds a clock's stream time. */
export function streamTimeRegister(clock: string): string {
  return `time:${clock}`;
}

/** The name of the register that counts the records that came too late for a store. */
export function lateRegister(store: string): string {
  return `late:${store}`;
}

/** The name of the register that counts a store's rows. */
export function rowsRegister(store: string): string {
  return `rows:${store}`;
}

export const indexStates = { new: 0, building: 1, ready: 2 } as const;

/** The name of the register that holds an index's state. An index that has changed has another, and so is new. */
export function indexRegister(store: StoreSpec, { name, key, version }: IndexSpec): string {
  return `index:${store.name}:${store.version ?? 1}:${name}:${version}:${key.name}`;
}

/** Whether it is one of the two kinds above, which are true only while every change of a row has kept them up. */
export function followsRows(register: string): boolean {
  return /^(rows|index):/.test(register);
}

/** A version's row in a versioned store's aside. Its one field is the value, or null for a tombstone. */
export function versionKey(head: StoreKey, timestamp: number): StoreKey {
  return `v${head}${timeKey(timestamp)}`;
}

export function internalStore(name: string, ...fields: readonly AnyCodec[]): StoreSpec {
  const value = fieldsCodec(...fields);
  return { name, kind: 'internal', key: rowKeyCodec, rowKey: rowKeyCodec, value, expose: false };
}

/** A key-value store's spec, made that of its keys' windows. */
export function windowed(store: StoreSpec, windows: WindowShape): StoreSpec {
  return {
    ...store,
    kind: windows.sizeMs === undefined ? 'session' : 'window',
    rowKey: windowedCodec(store.key, windows.sizeMs),
    windows,
    aside: internalStore(`${store.name}-timers`),
  };
}

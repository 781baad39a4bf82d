import type { NewRecord } from '../model/new-record.ts';
import type { AnyStoreClient, StoreClient, WindowedStoreClient } from './store-client.ts';

// What `typed()` puts into a topology's type, known here by its shape alone.

interface TopicEntry {
  readonly topic: string;
  readonly key: unknown;
  readonly value: unknown;
}

interface StoreEntry {
  readonly store: string;
  readonly isWindowed: boolean;
  readonly key: unknown;
  readonly value: unknown;
}

export interface App {
  readonly contract: TopicEntry | StoreEntry;
}

/** An app that declares no entry of a kind allows any, untyped. */
type Declared<Entries, Kind> = [Extract<Entries, Kind>] extends [never] ? Kind : Extract<Entries, Kind>;
export type Stores<A extends App> = Declared<A['contract'], StoreEntry>;
export type Topics<A extends App> = Declared<A['contract'], TopicEntry>;

/** A store of an untyped app may be of any kind. */
export type StoreOf<Entry, Name> = Entry extends StoreEntry
  ? Name extends Entry['store']
    ? boolean extends Entry['isWindowed']
      ? AnyStoreClient<Entry['key'], Entry['value']>
      : Entry['isWindowed'] extends true
        ? WindowedStoreClient<Entry['key'], Entry['value']>
        : StoreClient<Entry['key'], Entry['value']>
    : never
  : never;

export type RecordOf<Entry, Name> = Entry extends TopicEntry
  ? Name extends Entry['topic']
    ? NewRecord<Entry['key'], Entry['value']>
    : never
  : never;

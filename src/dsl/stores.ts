import type { AnyCodec } from '../model/codec.ts';
import { float64Codec } from '../model/codecs/float64.ts';
import { copierFor } from '../model/copy.ts';
import type { Duration } from '../model/duration.ts';
import { nearestRowsOf } from '../plan/graph.ts';
import { checkName, invalidApp } from '../plan/names.ts';
import { type Expiry, internalStore, type StoreSpec, type TimeBase, windowed } from '../plan/stores.ts';
import {
  checkCallback,
  checkChoice,
  checkCodec,
  checkCount,
  checkOptions,
  checkPositiveSpan,
  checkSpan,
} from './checks.ts';
import type { Flow, GivenCodecs } from './flow.ts';
import { indexesOf } from './indexes.ts';
import type { VersionOptions } from './types.ts';

/** A row expires a fixed time `after` its last update, or `at` a time of its own; null is never. */
export type RowExpiry<K, V> = { readonly by?: TimeBase } & (
  | { readonly after: Duration; readonly at?: undefined }
  | { readonly at: (value: V, key: K) => number | null | undefined; readonly after?: undefined }
);

export interface ExpiryOption<K, V> {
  /** Deletes rows in time, and emits their tombstones. It goes by the table's event time unless `by` says otherwise. */
  readonly expiry?: RowExpiry<NoInfer<K>, NoInfer<V>>;
}

export interface HistoryOption {
  /** Makes the table versioned: it can be read as of any time this far back from its latest timestamp. */
  readonly history?: Duration;
}

export interface GivenStore extends VersionOptions {
  readonly store?: string | undefined;
  readonly name?: string | undefined;
  readonly expose?: boolean | undefined;
  readonly expiry?: RowExpiry<unknown, unknown> | undefined;
  readonly history?: Duration | undefined;
  readonly indexes?: unknown;
}

/** What every store with a changelog takes. */
export const contentOptions = ['version', 'migrate', 'indexes'];
export const storeOptions = ['store', 'name', 'expose', ...contentOptions];
export const timeBases: readonly TimeBase[] = ['event-time', 'wall-clock'];

export function storeName({ store, name }: GivenStore, where: string): string {
  if (store !== undefined && name !== undefined) throw invalidApp(`${where} has both store and name; keep one`);
  if (store !== undefined || name !== undefined) return checkName(store ?? name, `the store name of ${where}`);
  throw invalidApp(`${where} keeps state, which needs a lasting name; pass { store } to query it, or else { name }`);
}

/** For an operator whose state is not a table. */
export function stateName(name: string | undefined, where: string): string {
  if (name !== undefined) return checkName(name, `the name of ${where}`);
  throw invalidApp(`${where} keeps state, which needs a lasting name; pass { name }`);
}

export function storeSpec(given: GivenStore, key: AnyCodec, value: AnyCodec, where: string): StoreSpec {
  const name = storeName(given, where);
  const expose = checkChoice(given.expose, [true, false], `expose of ${where}`) ?? given.store !== undefined;
  const indexes = indexesOf(given.indexes ?? {}, name, where);
  const spec: StoreSpec = {
    name,
    kind: 'key-value',
    key,
    rowKey: key,
    value,
    expose,
    indexes,
    ...versionOf(given, where),
  };
  if (given.history !== undefined) {
    if (given.expiry !== undefined) throw invalidApp(`${where} has both history and expiry; keep one`);
    if (spec.migrate !== undefined)
      throw invalidApp(`${where} has a history, which cannot be migrated; rename the store`);
    const historyMs = checkSpan(given.history, `history of ${where}`);
    return { ...spec, kind: 'versioned', historyMs, aside: internalStore(`${name}-history`, value) };
  }
  if (given.expiry === undefined) return spec;
  const aside = internalStore(`${name}-timers`, float64Codec, float64Codec);
  return { ...spec, expiry: expiryOf(given.expiry, spec, `expiry of ${where}`), aside };
}

/** Whether the timestamps of a table's updates move a stream time. */
export function isTimedStore({ kind, expiry }: StoreSpec): boolean {
  return kind === 'versioned' || expiry?.by === 'event-time';
}

/** The store of a table that has `from`'s keys, if it was given a name. Windows keep their shape. */
export function derivedStores(
  from: Flow,
  given: GivenStore & GivenCodecs,
  known: AnyCodec | undefined,
  where: string,
): [StoreSpec] | undefined {
  if (given.store === undefined && given.name === undefined) {
    if (given.expose) throw invalidApp(`${where} has no store to expose; pass { store }`);
    const option = contentOptions.find((name) => given[name as keyof GivenStore] !== undefined);
    if (option) throw invalidApp(`${where} has ${option}, but no store; pass { store }`);
    return undefined;
  }
  const { key, windows } = nearestRowsOf(from.node);
  const value = checkCodec(given.value ?? known ?? from.graph.defaults.value, 'value', where);
  const spec = storeSpec(given, key, value, where);
  return [windows ? windowed(spec, windows) : spec];
}

function versionOf({ version: given, migrate }: VersionOptions, where: string): Pick<StoreSpec, 'version' | 'migrate'> {
  const version = checkCount(given, `version of ${where}`) ?? 1;
  if (version > 1) return { version, migrate: checkCallback(migrate, `migrate of ${where}, at version ${version},`) };
  if (migrate !== undefined) throw invalidApp(`${where} has migrate, which runs only when version is 2 or more`);
  return {};
}

function expiryOf(options: RowExpiry<unknown, unknown>, store: StoreSpec, what: string): Expiry {
  const { after, at, by } = checkOptions(options, ['after', 'at', 'by'], what);
  const base = checkChoice(by, timeBases, `by of the ${what}`) ?? 'event-time';
  if ((after === undefined) === (at === undefined))
    throw invalidApp(`${what} needs either after or at; pass one, such as { after: '7d' }`);
  if (after === undefined) {
    const deadlineOf = checkCallback<(value: unknown, key: unknown) => unknown>(at, `at of the ${what}`);
    const [copyKey, copyValue] = [copierFor(store.key), copierFor(store.value)];
    return { by: base, deadline: (value, key) => deadlineOf(copyValue(value), copyKey(key)) };
  }
  const afterMs = checkPositiveSpan(after, `after of the ${what}`);
  return { by: base, deadline: (_value, _key, nowMs) => nowMs + afterMs };
}

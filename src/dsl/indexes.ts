import type { Codec } from '../model/codec.ts';
import { codec } from '../model/codecs/index.ts';
import { checkName, invalidApp } from '../plan/names.ts';
import { type IndexSpec, internalStore } from '../plan/stores.ts';
import { checkCallback, checkCodec, checkCount, checkOptions } from './checks.ts';

interface IndexOn<Key, Several, K, V> {
  readonly key: Codec<Key>;
  /** A row's key in the index; several, or none. */
  readonly of: (value: V, key: K) => Key | Several | ReadonlySet<Key> | null | undefined;
  /** Raise it, from 1, when `of` changes, and the index is built again. */
  readonly version?: number;
}

type Scalar<Key, K, V> = IndexOn<Key, readonly Key[], K, V>;

/** With a JSON codec, an array is one composite key, and several keys take a Set. */
export type Index<K, V> =
  | Scalar<string, K, V>
  | Scalar<number, K, V>
  | Scalar<bigint, K, V>
  | Scalar<Uint8Array, K, V>
  | IndexOn<object | boolean, never, K, V>;

export interface IndexOption<K, V> {
  /** Other orders in which to scan the store, by name. */
  readonly indexes?: Readonly<Record<string, Index<NoInfer<K>, NoInfer<NonNullable<V>>>>>;
}

export function indexesOf(given: unknown, store: string, where: string): IndexSpec[] {
  if (typeof given !== 'object' || given === null || Array.isArray(given))
    throw invalidApp(`indexes of ${where} must be an object, such as { total: { key: codec.float64(), of } }`);
  return Object.entries(given).map(([name, index]: [string, Index<unknown, unknown>]): IndexSpec => {
    const what = `index ${checkName(name, `the name of an index of ${where}`)} of store ${store}`;
    const { key, of, version } = checkOptions(index, ['key', 'of', 'version'], what);
    if (key === undefined) throw invalidApp(`${what} has no key codec; pass one such as { key: codec.string() }`);
    return {
      name,
      key: checkCodec(key, 'key', what),
      of: checkCallback(of, `of, in ${what},`),
      version: checkCount(version, `version of ${what}`) ?? 1,
      entries: internalStore(`${store}-index-${name}`, codec.json()),
    };
  });
}

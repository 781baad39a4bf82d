import type { AnyCodec, Codec } from '../model/codec.ts';
import type { Payload } from '../model/payload.ts';

/** What the types know of a chain's codecs. */
export interface Codecs {
  /** The parts whose codec is still known. */
  readonly known: 'key' | 'value';
  /** The types that the topology's default codecs write; `never` without one. */
  readonly key: unknown;
  readonly value: unknown;
}

export type Knowing<C extends Codecs, Known extends 'key' | 'value'> = {
  readonly known: Known;
  readonly key: C['key'];
  readonly value: C['value'];
};

/** Any codec that can write a `T`, such as `string()` for a union of texts. */
export type CodecFor<T> = AnyCodec & { readonly encode: (value: NoInfer<NonNullable<T>>) => Payload };

/** The option for a part's codec: required unless it is known, or a default fits. */
export type CodecOption<Part extends 'key' | 'value', T, C extends Codecs> = Part extends C['known']
  ? { readonly [P in Part]?: CodecFor<T> }
  : [NonNullable<T>] extends [C[Part]]
    ? { readonly [P in Part]?: CodecFor<T> }
    : { readonly [P in Part]: CodecFor<T> };

/** The option for the codec that gives a part its type: required unless there is a default. */
export type NewCodec<Part extends 'key' | 'value', T, C extends Codecs> = { readonly [P in Part]?: Codec<T> } & ([
  C[Part],
] extends [never]
  ? { readonly [P in Part]: unknown }
  : unknown);

/** An options argument that may be left out when none of its fields is required. */
export type OptionsArgument<O> = Record<never, never> extends O ? [options?: O] : [options: O];

/** Callbacks run inside a commit, so they cannot be async. */
export type Sync<T> = T extends PromiseLike<unknown> ? never : T;

/** `store` names a store that can be queried; `name` one that is the operator's own. */
export type StoreOptions<Name extends string> =
  | { readonly store: Name; readonly name?: undefined; readonly expose?: boolean }
  | { readonly store?: undefined; readonly name: string; readonly expose?: undefined };

export type ValueOption<V> = { readonly value: Codec<V> };

/** The entries of a contract: what `typed` passes on to handles and clients. */
export interface TopicEntry<Name extends string = string, K = unknown, V = unknown> {
  readonly topic: Name;
  readonly key: K;
  readonly value: V;
}

export interface StoreEntry<Name extends string = string, K = unknown, V = unknown> {
  readonly store: Name;
  readonly key: K;
  readonly value: V;
}

export type Contract = TopicEntry | StoreEntry;

/** No entry where the operator was given no store name. */
export type StoreNamed<Name extends string, K, V> = [Name] extends [never] ? never : StoreEntry<Name, K, V>;

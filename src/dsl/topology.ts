import type { Codec } from '../model/codec.ts';
import { compile } from '../plan/compile.ts';
import { checkName, invalidApp } from '../plan/names.ts';
import type { ErrorPolicy, Plan } from '../plan/plan.ts';
import { checkChoice, checkCodec, checkOptions } from './checks.ts';
import { type GivenStore, type Graph, storeSpec } from './flow.ts';
import { addSource, errorPolicies, type GivenSource, type SourceOptions, sourceOptions } from './sources.ts';
import { Stream } from './stream.ts';
import { Table } from './table.ts';
import type { Codecs, Contract, Knowing, NewCodec, OptionsArgument, StoreNamed, TopicEntry } from './types.ts';

export interface TopologyOptions<K, V> {
  /** Default codecs, for wherever none is given or known. */
  readonly key?: Codec<K>;
  readonly value?: Codec<V>;
  /** What becomes of a record whose callback throws. By default its task stops there. */
  readonly onCallbackError?: ErrorPolicy;
}

type SourceCodecs<K, V, C extends Codecs> = NewCodec<'key', K, C> & NewCodec<'value', V, C>;

type TableSource<K, V, Name> = SourceOptions<NoInfer<K>, NoInfer<NonNullable<V>>> & {
  /** Makes the table queryable under this name. Without it, the store is named after the topic and not exposed. */
  readonly store?: Name;
  readonly expose?: boolean;
};

const compileAs = Symbol('compileAs');

export class Topology<C extends Codecs = Codecs, Entries extends Contract = never> {
  /** The application id, and the consumer group's. */
  readonly id: string;
  /** For types only. */
  declare readonly contract: Entries;
  readonly #graph: Graph;
  readonly #onCallbackError: ErrorPolicy;

  constructor(id: string, options?: TopologyOptions<unknown, unknown>) {
    const { key, value, onCallbackError } = checkOptions(options, ['key', 'value', 'onCallbackError'], 'topology()');
    this.id = checkName(id, 'the app id');
    this.#onCallbackError = checkChoice(onCallbackError, errorPolicies, 'onCallbackError') ?? 'stop';
    const defaults = {
      key: key && checkCodec(key, 'key', 'topology()'),
      value: value && checkCodec(value, 'value', 'topology()'),
    };
    this.#graph = { nodes: [], defaults };
  }

  /** Reads a topic as a stream of events. */
  stream<Topic extends string, K = C['key'], V = C['value']>(
    topic: Topic,
    ...options: OptionsArgument<SourceCodecs<K, V, C> & SourceOptions<NoInfer<K> | null, NoInfer<V>>>
  ): Stream<K | null, V, Knowing<C, 'key' | 'value'>, TopicEntry<Topic, K | null, V>>;
  stream(topic: string, options?: object): unknown {
    return new Stream(addSource(this.#graph, 'stream', topic, checkOptions(options, sourceOptions, 'stream()')));
  }

  /** Reads a topic as a table: the latest value of each key, where null deletes. */
  table<Topic extends string, K = C['key'], V = C['value'], Name extends string = never>(
    topic: Topic,
    ...options: OptionsArgument<SourceCodecs<K, V, C> & TableSource<K, V, Name>>
  ): Table<
    NonNullable<K>,
    NonNullable<V>,
    Knowing<C, 'key' | 'value'>,
    TopicEntry<Topic, NonNullable<K>, V | null> | StoreNamed<Name, NonNullable<K>, NonNullable<V>>
  >;
  table(topic: string, options?: object): unknown {
    const given: GivenSource & GivenStore = checkOptions(options, [...sourceOptions, 'store', 'expose'], 'table()');
    const source = addSource(this.#graph, 'table', topic, given);
    const where = `table('${topic}')`;
    const named = given.store === undefined ? { ...given, name: topic } : given;
    const store = storeSpec(named, source.codec('key', {}, where), source.codec('value', {}, where), where);
    return new Table(source.to({ kind: 'table', stores: [store] }));
  }

  /** The same topology, typed with these sources and stores for handles and clients. */
  typed<Parts extends readonly { readonly contract: Contract }[]>(
    ..._parts: Parts
  ): Topology<C, Entries | Parts[number]['contract']> {
    return this;
  }

  [compileAs](appId: string): Plan {
    return compile({ appId, nodes: [...this.#graph.nodes], onCallbackError: this.#onCallbackError });
  }
}

/** Begins an app. */
export function topology<K = never, V = never>(
  id: string,
  options?: TopologyOptions<K, V>,
): Topology<{ readonly known: never; readonly key: K; readonly value: V }> {
  return new Topology(id, options);
}

/** Any topology, whatever its types. */
export interface App<Entries extends Contract = Contract> {
  readonly id: string;
  readonly contract: Entries;
}

export function isTopology(value: unknown): value is App {
  return value instanceof Topology;
}

export function planOf(app: App, appId?: string): Plan {
  if (app instanceof Topology) return app[compileAs](appId ?? app.id);
  throw invalidApp('the app is no topology; pass what topology() returned');
}

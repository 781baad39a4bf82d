import type { AnyCodec } from '../model/codec.ts';
import { checkName, invalidApp } from '../plan/names.ts';
import type { Node, RepartitionOutNode } from '../plan/nodes.ts';
import type { StoreSpec } from '../plan/plan.ts';
import { checkChoice, checkCodec, checkCount } from './checks.ts';

export interface GivenCodecs {
  readonly key?: AnyCodec | undefined;
  readonly value?: AnyCodec | undefined;
}

export interface GivenStore {
  readonly store?: string | undefined;
  readonly name?: string | undefined;
  readonly expose?: boolean | undefined;
}

export const storeOptions = ['store', 'name', 'expose'];

/** What the builders of one topology share. */
export interface Graph {
  readonly nodes: Node[];
  readonly defaults: GivenCodecs;
}

/** The key under which a builder keeps its flow, out of users' sight. */
export const flow = Symbol('flow');

type Step<N> = N extends Node
  ? Omit<N, 'parents' | 'key' | 'value'> & GivenCodecs & Partial<Pick<N, 'parents'>>
  : never;

/** A place in a topology, without its types: what every builder wraps. */
export class Flow {
  readonly graph: Graph;
  readonly node: Node;
  /** Whether keys changed since the last topic, so that records are no longer on their key's partition. */
  readonly rekeyed: boolean;

  constructor(graph: Graph, node: Node, rekeyed = false) {
    graph.nodes.push(node);
    this.graph = graph;
    this.node = node;
    this.rekeyed = rekeyed;
  }

  /** Adds a child. It has this node's codecs unless it says otherwise. */
  to(step: Step<Node>, rekeyed = this.rekeyed): Flow {
    const { key, value } = this.node;
    return new Flow(this.graph, { parents: [this.node], key, value, ...step } as Node, rekeyed);
  }

  codec(part: 'key' | 'value', given: GivenCodecs, where: string): AnyCodec {
    return checkCodec(given[part] ?? this.node[part] ?? this.graph.defaults[part], part, where);
  }

  repartition(name: string, given: GivenCodecs & { readonly partitions?: number | undefined }, where: string): Flow {
    const key = this.codec('key', given, where);
    const value = this.codec('value', given, where);
    const from = this.to({ kind: 'repartition-out', name: checkName(name, `the name of ${where}`), key, value });
    return new Flow(this.graph, {
      kind: 'repartition-in',
      parents: [],
      from: from.node as RepartitionOutNode,
      partitions: checkCount(given.partitions, `partitions of ${where}`),
      key,
      value,
    });
  }

  /** Brings records to their key's partition, if they are not there. */
  keyed(name: string, given: GivenCodecs, where: string): Flow {
    return this.movesKeys(given) ? this.repartition(name, given, where) : this;
  }

  /** Another kind of codec writes other bytes for a key, and those hash to another partition. */
  movesKeys({ key }: GivenCodecs): boolean {
    return (
      this.rekeyed ||
      (key !== undefined && (key.name === 'custom' ? key !== this.node.key : key.name !== this.node.key?.name))
    );
  }
}

export function storeName({ store, name }: GivenStore, where: string): string {
  if (store !== undefined && name !== undefined) throw invalidApp(`${where} has both store and name; keep one`);
  if (store !== undefined || name !== undefined) return checkName(store ?? name, `the store name of ${where}`);
  throw invalidApp(`${where} keeps state, which needs a lasting name; pass { store } to query it, or else { name }`);
}

export function storeSpec(given: GivenStore, key: AnyCodec, value: AnyCodec, where: string): StoreSpec {
  const expose = checkChoice(given.expose, [true, false], `expose of ${where}`) ?? given.store !== undefined;
  return { name: storeName(given, where), kind: 'key-value', key, value, expose };
}

import type { AnyCodec } from '../model/codec.ts';
import type { SourcePlan, StoreSpec } from './plan.ts';

/** A user's function of a record. */
export type Callback<R = unknown> = (value: unknown, key: unknown) => R;
export type Adder = (aggregate: unknown, value: unknown, key: unknown) => unknown;

interface NodeBase {
  /** Records reach a node through one port for each parent. */
  readonly parents: readonly Node[];
  /** The codecs of what it emits, where they are known. */
  readonly key: AnyCodec | undefined;
  readonly value: AnyCodec | undefined;
  /** The stores that it writes. */
  readonly stores?: readonly StoreSpec[];
}

export interface SourceNode extends NodeBase {
  readonly kind: 'source';
  readonly source: SourcePlan;
}

/** Ends a sub-topology: its records go on through the topic of a `RepartitionInNode`. */
export interface RepartitionOutNode extends NodeBase {
  readonly kind: 'repartition-out';
  readonly name: string;
  readonly key: AnyCodec;
  readonly value: AnyCodec;
}

export interface RepartitionInNode extends NodeBase {
  readonly kind: 'repartition-in';
  readonly from: RepartitionOutNode;
  readonly partitions: number | undefined;
}

export interface SinkNode extends NodeBase {
  readonly kind: 'sink';
  readonly topic: string;
  readonly key: AnyCodec;
  readonly value: AnyCodec;
}

export interface StatelessNode extends NodeBase {
  readonly kind: 'filter' | 'map' | 'map-values' | 'select-key';
  readonly callback: Callback;
}

export interface ToStreamNode extends NodeBase {
  readonly kind: 'to-stream';
}

/** Keeps the latest value of each key. */
export interface TableNode extends NodeBase {
  readonly kind: 'table';
  readonly stores: readonly [StoreSpec];
}

export type Fold =
  | { readonly kind: 'count' }
  | { readonly kind: 'reduce'; readonly add: Adder }
  | { readonly kind: 'aggregate'; readonly initial: () => unknown; readonly add: Adder };

export interface AggregateNode extends NodeBase {
  readonly kind: 'aggregate';
  readonly fold: Fold;
  readonly stores: readonly [StoreSpec];
}

export type Node =
  | SourceNode
  | RepartitionOutNode
  | RepartitionInNode
  | SinkNode
  | StatelessNode
  | ToStreamNode
  | TableNode
  | AggregateNode;

import type { AnyCodec } from '../model/codec.ts';
import type { Node } from './nodes.ts';

export type ErrorPolicy = 'dead-letter' | 'stop';

/** A topic of the user's that the app reads. */
export interface SourcePlan {
  readonly topic: string;
  readonly kind: 'stream' | 'table';
  readonly key: AnyCodec;
  readonly value: AnyCodec;
  readonly timestamp: ((value: unknown, key: unknown) => number) | undefined;
  readonly partitions: number | undefined;
  /** Undefined leaves it to the log: on for the embedded log, off on Kafka. */
  readonly writable: boolean | undefined;
  readonly startAt: 'earliest' | 'latest' | number;
  readonly onError: ErrorPolicy;
}

/** A topic that a sub-topology reads: a source, or one of the app's own. */
export interface InputPlan {
  readonly topic: string;
  readonly role: 'source' | 'repartition' | 'detour';
  /** The node that its records enter by. */
  readonly node: Node;
  readonly key: AnyCodec;
  readonly value: AnyCodec;
  readonly onError: ErrorPolicy;
  /** Where a source's records go when a producer has put them on another partition than their key's. */
  readonly detour: string | undefined;
  /** The inputs whose records can lead to a record on this topic. */
  readonly feeders: readonly string[];
  /** A partition count that the user asked for. */
  readonly partitions: number | undefined;
}

export interface StoreSpec {
  readonly name: string;
  readonly kind: 'key-value';
  readonly key: AnyCodec;
  readonly value: AnyCodec;
  readonly expose: boolean;
}

export interface StorePlan extends StoreSpec {
  readonly partitioner: 'murmur2';
  readonly changelog: string;
  /** The inputs whose records can change it. */
  readonly inputs: readonly string[];
}

/** Operators that pass records to each other directly. A task runs one sub-topology on one partition. */
export interface Subtopology {
  /** Its first input topic by name; no two share one. */
  readonly name: string;
  /** Parents come before their children. */
  readonly nodes: readonly Node[];
  readonly inputs: readonly InputPlan[];
  readonly stores: readonly StorePlan[];
}

/** A topology as checked, immutable data. Every durable name in it comes from a name that the user gave. */
export interface Plan {
  readonly appId: string;
  readonly sources: ReadonlyMap<string, SourcePlan>;
  readonly stores: ReadonlyMap<string, StorePlan>;
  readonly inputs: ReadonlyMap<string, InputPlan>;
  readonly subtopologies: readonly Subtopology[];
  readonly sinks: readonly string[];
  readonly onCallbackError: ErrorPolicy;
  readonly topics: { readonly checkpoints: string; readonly deadLetters: string; readonly receipts: string };
}

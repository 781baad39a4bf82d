import { type Flow, flow } from './flow.ts';
import { Stream } from './stream.ts';
import type { Codecs, Contract } from './types.ts';

/** The latest value of each key. */
export class Table<K, V, C extends Codecs = Codecs, Entries extends Contract = never> {
  /** For types only. */
  declare readonly contract: Entries;
  readonly [flow]: Flow;

  constructor(from: Flow) {
    this[flow] = from;
  }

  /** Every update as a record; a delete has a null value. */
  toStream(): Stream<K, V | null, C> {
    return new Stream(this[flow].to({ kind: 'to-stream' }));
  }
}

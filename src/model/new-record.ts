export interface NewRecord<K = unknown, V = unknown> {
  readonly key: K;
  /** On a table, null deletes the key. */
  readonly value: V;
  /** Epoch milliseconds; the default is now. */
  readonly timestamp?: number;
  /** The default is the key's partition. */
  readonly partition?: number;
  readonly headers?: Readonly<Record<string, string | null>>;
}

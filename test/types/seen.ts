import type { AnyCodecs, Stream, Table } from 'stillwell';

/** What a callback on this stream or table is given. */
export declare function seen<K, V, C extends AnyCodecs>(part: Stream<K, V, C> | Table<K, V, C>): [K, V];

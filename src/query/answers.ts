export interface ReadOptions {
  /** Positions, `TOPIC:PARTITION:OFFSET` or `now`: the read waits until that input shows in its answer. */
  readonly after?: readonly string[] | undefined;
  /** `active` refuses stale answers. */
  readonly consistency?: 'any' | 'active' | undefined;
  /** How many changelog records the copy that answers may lack. A copy that cannot tell does not answer. */
  readonly maxLag?: number | undefined;
  readonly timeoutMs?: number | undefined;
}

/** Who read a key, and how far its copy had come. */
export interface Provenance {
  readonly partition: number;
  readonly servedBy: string;
  readonly role: 'active' | 'standby';
  readonly stale: boolean;
  readonly position: string;
}

export interface StoreRow<K = unknown, V = unknown> {
  readonly key: K;
  readonly value: V;
  readonly timestamp: number;
}

/** `row` is undefined only when the key's active owner looked and it is not there. */
export interface Lookup {
  readonly row: StoreRow | undefined;
  readonly from: Provenance;
}

/** Bounds are decoded keys, and inclusive. */
export interface ScanRange<K = unknown> {
  readonly from?: K | undefined;
  readonly to?: K | undefined;
  readonly prefix?: K | undefined;
  readonly reverse?: boolean | undefined;
  readonly limit?: number | undefined;
  readonly cursor?: string | undefined;
}

export interface Page<R = StoreRow> {
  readonly rows: R[];
  /** The next page's cursor; null on the last one. */
  readonly next: string | null;
  readonly stale: boolean;
}

export interface PartitionStatus {
  readonly partition: number;
  /** The owner's URL; null while there is none. */
  readonly active: string | null;
  readonly standbys: readonly string[];
  readonly state: 'unassigned' | 'unreachable' | 'restoring' | 'catching-up' | 'running' | 'stopped';
  /** Offsets still to restore, or to process; null when unknown. */
  readonly lag: number | null;
  /** Why a task stopped. */
  readonly error?: string;
}

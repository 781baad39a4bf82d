/** The stores of `app.mjs`. Each sends its updates to a topic of the same name. */
export const stores = ['by-user', 'by-page'] as const;
export type Store = (typeof stores)[number];
export const appId = 'chaos';
export const source = 'events';

export interface Event {
  readonly id: string;
  readonly user: string;
  readonly page: string;
}

export const keyOf = (event: Event, store: Store): string => (store === 'by-user' ? event.user : event.page);

/** A store's value: the latest link of its key's hash chain. */
export interface Link {
  readonly count: number;
  readonly id: string;
  readonly salt: string;
  readonly hash: string;
}

export interface Row {
  readonly key: string;
  readonly value: Link;
}

export interface Exchange {
  readonly instance: string;
  /** In epoch milliseconds, as in the instances' logs. */
  readonly sentAt: number;
  readonly answeredAt: number;
  readonly status: number | string;
  readonly code?: string | undefined;
}

export interface Write extends Exchange {
  readonly events: readonly Event[];
}

export interface Read extends Exchange {
  readonly store: Store;
  readonly key: string;
  /** The id of an event of this key, whose write's position was passed as `after`. */
  readonly after?: string | undefined;
  readonly value?: Link | undefined;
  readonly stale?: boolean | undefined;
}

/** What clients saw. */
export interface History {
  readonly writes: Write[];
  readonly reads: Read[];
}

/** What is there once all is quiet: the committed records of the topics, and the rows of the stores. */
export interface Outcome {
  readonly inputs: readonly string[];
  readonly outputs: Readonly<Record<Store, readonly Row[]>>;
  readonly rows: Readonly<Record<Store, readonly Row[]>>;
}

/** `refused` only where docs/http.md says that the write was not stored. */
export function fateOf({ status, code }: Write): 'acknowledged' | 'refused' | 'unknown' {
  if (status === 200) return 'acknowledged';
  return status === 'refused' || code === 'FENCED' || code === 'COMMIT_ABORTED' ? 'refused' : 'unknown';
}

export function groupBy<Item>(items: readonly Item[], nameOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(nameOf(item)) ?? [];
    group.push(item);
    groups.set(nameOf(item), group);
  }
  return groups;
}

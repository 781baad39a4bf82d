import { type Duration, durationMs } from '../model/duration.ts';
import { StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { Provenance, ReadOptions, ScanRange, StoreRow } from '../query/answers.ts';
import type { Service } from './service.ts';

/** The parameters of a read over HTTP, by the same names. */
export interface ReadSettings {
  /** The position of a write or a read, `TOPIC:PARTITION:OFFSET`, or `'now'`: waits until that input shows. */
  readonly after?: string | readonly string[];
  readonly consistency?: 'any' | 'active';
  readonly maxLag?: number;
  readonly timeout?: Duration;
}

/** Bounds are inclusive. `limit` ends the whole scan. */
export type ScanSettings<K> = Omit<ScanRange<K>, 'cursor'> & ReadSettings;

const pageRows = 1000;

/** Reads a store's committed rows, wherever they live. Not knowing is an error, never an absent row. */
export class StoreHandle<K, V> {
  readonly #service: Service;
  readonly #store: StorePlan;

  constructor(service: Service, store: StorePlan) {
    this.#service = service;
    this.#store = store;
  }

  async get(key: K, settings: ReadSettings = {}): Promise<V | undefined> {
    return (await this.lookup(key, settings))?.value;
  }

  /** As `get`, with the row's timestamp and who read it. */
  async lookup(key: K, settings: ReadSettings = {}): Promise<(StoreRow<K, V> & Provenance) | undefined> {
    const { row, from } = await this.#service.get(this.#store, key, readOptions(settings));
    return row && { ...(row as StoreRow<K, V>), ...from };
  }

  async getMany(keys: readonly K[], settings: ReadSettings = {}): Promise<(V | undefined)[]> {
    const lookups = await this.#service.getMany(this.#store, keys, readOptions(settings));
    return lookups.map(({ row }) => row?.value as V | undefined);
  }

  /** Rows in key order, fetched a page at a time. */
  async *scan(settings: ScanSettings<K> = {}): AsyncGenerator<StoreRow<K, V>, void> {
    let left = settings.limit ?? Number.POSITIVE_INFINITY;
    let cursor: string | undefined;
    do {
      const range = { ...settings, cursor, limit: Math.min(left, pageRows) };
      const { rows, next } = await this.#service.scan(this.#store, range, readOptions(settings));
      yield* rows as StoreRow<K, V>[];
      left -= rows.length;
      cursor = next ?? undefined;
    } while (cursor !== undefined && left > 0);
  }
}

export function readOptions({ after = [], consistency, maxLag, timeout }: ReadSettings): ReadOptions {
  const timeoutMs = timeout === undefined ? undefined : durationMs(timeout, 'timeout', 'BAD_REQUEST');
  if ((timeoutMs ?? 0) > limits.readTimeoutMsMax) {
    throw new StillwellError('BAD_REQUEST', `timeout may be at most ${limits.readTimeoutMsMax / 1000}s`);
  }
  if (consistency !== undefined && consistency !== 'any' && consistency !== 'active') {
    throw new StillwellError('BAD_REQUEST', "consistency must be 'any' or 'active'");
  }
  return { after: [after].flat(), consistency, maxLag, timeoutMs };
}

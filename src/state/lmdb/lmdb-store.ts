import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Database, open, type RootDatabase } from 'lmdb';
import type { StoreKey } from '../../model/codec.ts';
import { messageOf, StillwellError } from '../../model/errors.ts';
import type { Row } from '../../model/record.ts';
import type { DurableStore, Entry, KeyRange, StoreStamp } from '../row-source.ts';
import { afterAllKeys, decodeRow, encodeRow, keyEncoder } from './row-format.ts';

/** Large pages allow long keys, and keep large commits from slowing down in the free-page list. */
const pageBytes = 16_384;
const lockFileBytes = 16 * 1024;
const rowsPerTurn = 4096;
/** LMDB copies each page that a transaction changes into memory, and keeps that memory for the next. */
const pagesPerTransaction = 512;

/** One partition of one store, in an LMDB environment of its own. */
export class LmdbStore implements DurableStore {
  readonly #path: string;
  readonly #textual: boolean;
  readonly #root: RootDatabase;
  // Named databases only: clearing or refilling the root one can abort the process.
  readonly #rows: Database<Buffer, StoreKey | typeof afterAllKeys>;
  readonly #meta: Database<StoreStamp, string>;
  stamp: StoreStamp | undefined;

  constructor(path: string, textual: boolean) {
    this.#path = path;
    this.#textual = textual;
    try {
      mkdirSync(path, { recursive: true });
      // LMDB maps its lock file, and a full disk kills the process with SIGBUS unless the pages are there already.
      if (!existsSync(join(path, 'data.mdb'))) writeFileSync(join(path, 'lock.mdb'), Buffer.alloc(lockFileBytes));
      // With batching by event turn, a failed commit also rejects a promise that nobody can catch.
      this.#root = open({
        path,
        noSubdir: false,
        pageSize: pageBytes,
        overlappingSync: false,
        eventTurnBatching: false,
      });
      const rowOptions = { name: 'rows', encoding: 'binary' as const, keyEncoder };
      this.#rows = this.#root.openDB(rowOptions);
      this.#meta = this.#root.openDB({ name: 'meta', encoding: 'json' });
      this.stamp = this.#meta.get('stamp');
    } catch (error) {
      throw this.#failure(error);
    }
  }

  get(key: StoreKey): Row | undefined {
    try {
      const stored = this.#rows.getBinaryFast(key);
      return stored && decodeRow(stored, this.#textual);
    } catch (error) {
      throw this.#failure(error);
    }
  }

  *range({ from, below, reverse }: KeyRange): Generator<Entry<Row>> {
    if (below !== null && below <= from) return;
    const top = below ?? afterAllKeys;
    const bounds = reverse ? { start: top, end: from, reverse, inclusiveEnd: true } : { start: from, end: top };
    try {
      for (const { key, value } of this.#rows.getRange(bounds)) {
        if (key !== below) yield [key as StoreKey, decodeRow(value, this.#textual)];
      }
    } catch (error) {
      throw this.#failure(error);
    }
  }

  async write(rows: ReadonlyMap<StoreKey, Row>, stamp: StoreStamp): Promise<void> {
    // Everything is encoded first, because a throw inside a batch still commits what came before it.
    const keys = [...rows.keys()].sort();
    const values: (Buffer | null)[] = [];
    for (const key of keys) {
      if (values.push(encodeRow(rows.get(key) as Row)) % rowsPerTurn === 0) await setImmediate();
    }
    try {
      const rowsPerTransaction = this.#rowsPerTransaction(keys.length);
      let at = 0;
      do {
        const end = Math.min(at + rowsPerTransaction, keys.length);
        await this.#root.batch(() => {
          for (; at < end; at++) {
            const value = values[at];
            if (value) this.#rows.put(keys[at] as StoreKey, value);
            else this.#rows.remove(keys[at] as StoreKey);
          }
          if (end === keys.length) this.#meta.put('stamp', stamp);
        });
      } while (at < keys.length);
    } catch (error) {
      const { commitError } = error as { commitError?: Promise<never> };
      throw this.#failure((await commitError?.catch((cause: unknown) => cause)) ?? error);
    }
    this.stamp = stamp;
  }

  close(): Promise<void> {
    return this.#root.close();
  }

  /** Rows that are spread over a large store each change a page of their own. */
  #rowsPerTransaction(rows: number): number {
    const { treeLeafPageCount } = this.#rows.getStats() as { treeLeafPageCount: number };
    return treeLeafPageCount === 0 ? rows : Math.ceil(pagesPerTransaction * Math.max(1, rows / treeLeafPageCount));
  }

  #failure(cause: unknown): StillwellError {
    const remedy = 'check that the disk has room; or delete that folder, and the store is rebuilt from its changelog';
    return new StillwellError('STORAGE_FAILED', `the store in ${this.#path} failed: ${messageOf(cause)}; ${remedy}`, {
      cause,
    });
  }
}

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { StoreFolder } from '../row-source.ts';
import { LmdbStore } from './lmdb-store.ts';

/** Keeps each partition of each store in `folder/STORE/PARTITION`. */
export function lmdbFolder(folder: string): StoreFolder {
  const pathOf = (store: string, partition: number): string => join(folder, store, String(partition));
  return {
    has: (store, partition) => existsSync(pathOf(store, partition)),
    open: (store, partition, textual) => new LmdbStore(pathOf(store, partition), textual),
    remove: (store, partition) => rm(pathOf(store, partition), { recursive: true, force: true }),
  };
}

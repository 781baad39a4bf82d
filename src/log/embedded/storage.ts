import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Database, open, type RootDatabase } from 'lmdb';
import { messageOf, StillwellError } from '../../model/errors.ts';

const lockFileBytes = 16 * 1024;

/** What one atomic write does. A null batch is removed. */
export interface Changes {
  readonly cells: readonly (readonly [name: string, json: string])[];
  readonly batches: readonly (readonly [key: Buffer, batch: Buffer | null])[];
}

/** The log's LMDB environment: small named values, and record batches in key order. */
export class Storage {
  readonly #path: string;
  readonly #root: RootDatabase;
  readonly #cells: Database<string, string>;
  readonly #batches: Database<Buffer, Buffer>;

  constructor(folder: string) {
    this.#path = resolve(folder, 'log.mdb');
    try {
      mkdirSync(folder, { recursive: true });
      // LMDB maps its lock file, and a full disk kills the process with SIGBUS unless the pages are there already.
      if (!existsSync(this.#path)) writeFileSync(`${this.#path}-lock`, Buffer.alloc(lockFileBytes));
      this.#root = open(this.#path, {
        // A commit must be on the disk by the time its promise resolves.
        overlappingSync: false,
        // Its hidden batch has a promise that nobody can catch, which ends the process on a full disk.
        eventTurnBatching: false,
      });
      this.#cells = this.#root.openDB('cells', { encoding: 'string' });
      this.#batches = this.#root.openDB('batches', { encoding: 'binary', keyEncoding: 'binary' });
      syncFolder(folder);
      syncFolder(join(folder, '..'));
    } catch (cause) {
      throw this.#failure('opened', cause, 'check its permissions and the free space, or restore it from a backup');
    }
  }

  cell(name: string): string | undefined {
    return this.#read(() => this.#cells.get(name));
  }

  batch(key: Buffer): Buffer | undefined {
    return this.#read(() => this.#batches.getBinary(key));
  }

  /** From `start` towards `end`, which is left out. An array, because an open cursor keeps LMDB from reusing pages. */
  keys(start: Buffer, end: Buffer, limit: number): Buffer[] {
    return this.#read(() => [...this.#batches.getKeys({ start, end, limit, reverse: start.compare(end) > 0 })]);
  }

  async write({ cells, batches }: Changes): Promise<void> {
    try {
      // LMDB commits what came before a throw in this callback, so nothing is computed in it.
      await this.#root.batch(() => {
        for (const [name, json] of cells) this.#cells.put(name, json);
        for (const [key, batch] of batches) {
          if (batch === null) this.#batches.remove(key);
          else this.#batches.put(key, batch);
        }
      });
    } catch (error) {
      const remedy = 'if the disk is full, free some space; all that was committed before is kept';
      throw this.#failure('written', await causeOf(error), remedy);
    }
  }

  close(): Promise<void> {
    return this.#root.close();
  }

  #read<T>(read: () => T): T {
    try {
      return read();
    } catch (cause) {
      throw this.#failure('read', cause, 'restore it from a backup');
    }
  }

  #failure(verb: string, cause: unknown, remedy: string): StillwellError {
    const message = `the log ${this.#path} cannot be ${verb}: ${messageOf(cause)}; ${remedy}`;
    return new StillwellError('STORAGE_FAILED', message, { cause });
  }
}

/** lmdb gives the reason as a second promise, already rejected if there is one to give. */
function causeOf(error: unknown): Promise<unknown> {
  return Promise.race([(error as { commitError?: Promise<never> }).commitError, undefined]).then(
    () => error,
    (cause) => cause,
  );
}

/** A new file outlasts a power cut only once its folder is synced. Windows neither needs nor allows it. */
function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const fd = openSync(folder, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

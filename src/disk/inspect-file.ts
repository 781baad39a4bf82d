import { closeSync, openSync } from 'node:fs';
import { endianness } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { checksumBytes, hashOfKey, isIntact } from './checksum.ts';
import { Damage, longAt, PageFile, type Tree, treeAt, treeBytes } from './page-file.ts';
import { type Visitor, walkTree } from './walk-tree.ts';

/** Lookups and heartbeats share the thread. */
const sliceMs = 4;
const isDatabase = 2;
const wordBytes = 8;

/** An LMDB file that has not been given to LMDB yet, or that nobody writes to meanwhile. */
export interface Inspection {
  /** The checked texts of a database, by key. */
  texts(database: string): Promise<Map<string, string>>;
  /** How many entries a database says it has. */
  size(database: string): number;
  walk(database: string, visitor: Visitor): Promise<void>;
  /** Comes last. LMDB would write over a page in use that is listed as free. */
  checkFreePages(): Promise<void>;
}

/** Reads a file without changing it. It rejects with a `Damage`, or with the system's error. */
export async function inspectFile<T>(path: string, inspect: (inspection: Inspection) => Promise<T>): Promise<T> {
  if (endianness() !== 'LE' || !process.arch.includes('64')) throw new Error('it needs a 64-bit little-endian system');
  const fd = openSync(path, 'r');
  try {
    const file = new PageFile(fd);
    const trees = await databasesOf(file);
    const treeOf = (database: string): Tree => {
      const tree = trees.get(database);
      if (tree?.flags === 0 && tree.entries >= 0 && tree.entries < file.fileBytes / wordBytes) return tree;
      throw new Damage(`it has lost its ${database}`);
    };
    return await inspect({
      texts: (database) => textsOf(file, treeOf(database)),
      size: (database) => treeOf(database).entries,
      walk: (database, visitor) => walk(file, treeOf(database), visitor),
      checkFreePages: () => checkFreePages(file),
    });
  } finally {
    closeSync(fd);
  }
}

async function walk(file: PageFile, tree: Tree, visitor: Visitor): Promise<void> {
  let sliceEndsAt = performance.now() + sliceMs;
  for (const _ of walkTree(file, tree, visitor)) {
    if (performance.now() < sliceEndsAt) continue;
    await setImmediate();
    sliceEndsAt = performance.now() + sliceMs;
  }
}

async function databasesOf(file: PageFile): Promise<Map<string, Tree>> {
  if (file.main.flags !== 0) throw new Damage('its header is overwritten');
  const trees = new Map<string, Tree>();
  await walk(file, file.main, {
    nodeFlags: isDatabase,
    accepts(bytes, keyAt, valueAt, end) {
      // A name ends in a zero.
      if (end - valueAt !== treeBytes || bytes[valueAt - 1] !== 0) return false;
      trees.set(bytes.toString('latin1', keyAt, valueAt - 1), treeAt(bytes, valueAt));
      return true;
    },
  });
  return trees;
}

async function textsOf(file: PageFile, tree: Tree): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  await walk(file, tree, {
    accepts(bytes, keyAt, valueAt, end) {
      texts.set(bytes.toString('latin1', keyAt, valueAt), bytes.toString('utf8', valueAt + checksumBytes, end));
      return isIntact(hashOfKey(bytes, keyAt, valueAt), bytes, valueAt, end);
    },
  });
  return texts;
}

/** A list is its length, then for each run of pages its negated length, unless that is one, and its first. Zero is a gap. */
function checkFreePages(file: PageFile): Promise<void> {
  return walk(file, file.free, {
    isUnordered: true,
    accepts(bytes, keyAt, valueAt, end) {
      if (valueAt - keyAt !== wordBytes || end - valueAt < wordBytes) return false;
      const last = valueAt + wordBytes * longAt(bytes, valueAt);
      if (last < valueAt || last + wordBytes > end || longAt(bytes, keyAt) > file.transaction) return false;
      for (let at = valueAt + wordBytes; at <= last; at += wordBytes) {
        const word = longAt(bytes, at);
        if (word > 0) file.take(word, 1);
        if (word >= 0) continue;
        at += wordBytes;
        if (at > last) return false;
        file.take(longAt(bytes, at), -word);
      }
      return true;
    },
  });
}

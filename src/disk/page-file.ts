import { fstatSync, readSync } from 'node:fs';

// The layouts are those of MDB_page_header, MDB_meta and MDB_db in the mdb.c that lmdb-js ships, with 64-bit words.

export const pageField = { number: 0, transaction: 8, flags: 18, lower: 20, upper: 22, count: 20, body: 24 } as const;
export const pageKind = { branch: 1, leaf: 2, overflow: 4, meta: 8 } as const;
export const treeBytes = 48;
const metaField = { magic: 24, version: 28, free: 48, main: 96, lastPage: 144, transaction: 152, end: 160 } as const;
const magic = 0xbeefc0de;
const dataVersion = 2;
const metaPages = 2;
/** Pages that were freed before they were ever written may lie past the file's end. */
const unwrittenPagesMax = 2 ** 20;

/** Its message says what is wrong with a file, to follow "is damaged:". */
export class Damage extends Error {}

export interface Tree {
  readonly flags: number;
  readonly depth: number;
  readonly entries: number;
  readonly root: number;
}

export function longAt(bytes: Buffer, at: number): number {
  return bytes.readUInt32LE(at) + bytes.readInt32LE(at + 4) * 2 ** 32;
}

export function treeAt(bytes: Buffer, at: number): Tree {
  const [flags, depth] = [bytes.readUInt16LE(at + 4), bytes.readUInt16LE(at + 6)];
  return { flags, depth, entries: longAt(bytes, at + 32), root: longAt(bytes, at + 40) };
}

/** An LMDB file's last commit, by plain reads. LMDB itself maps the file and trusts it, so damage can kill the process. */
export class PageFile {
  readonly pageBytes: number;
  readonly fileBytes: number;
  readonly transaction: number;
  /** The tree of free pages, and that of the named databases. */
  readonly free: Tree;
  readonly main: Tree;
  readonly #fd: number;
  readonly #taken: Uint8Array;

  constructor(fd: number) {
    this.#fd = fd;
    this.fileBytes = fstatSync(fd).size;
    const first = this.#meta(0);
    this.pageBytes = first.readUInt32LE(metaField.free);
    const second = this.#meta(this.pageBytes);
    const [even, odd] = [longAt(first, metaField.transaction), longAt(second, metaField.transaction)];
    const [newer, older] = even > odd ? [first, second] : [second, first];
    this.transaction = Math.max(even, odd);
    this.free = treeAt(newer, metaField.free);
    this.main = treeAt(newer, metaField.main);
    const pages = longAt(newer, metaField.lastPage) + 1;
    const settingsOf = (meta: Buffer): number => meta.readUIntLE(metaField.free, 6);
    const isSound =
      even % 2 === 0 &&
      Math.abs(even - odd) === 1 &&
      settingsOf(first) === settingsOf(second) &&
      this.pageBytes >= metaField.end &&
      pages >= metaPages &&
      pages < this.fileBytes / this.pageBytes + unwrittenPagesMax;
    // A changed number could make the older commit pass for the newer, and so hide the last.
    if (!isSound || this.#writtenBy(treeAt(older, metaField.main).root) > this.#writtenBy(this.main.root)) {
      throw new Damage('its two headers do not agree');
    }
    this.#taken = new Uint8Array(pages).fill(1, 0, metaPages);
  }

  /** Each page has one use. */
  take(page: number, count: number): void {
    for (let at = page; at < page + count; at++) {
      if (this.#taken[at] !== 0) throw new Damage(`page ${at} is out of range, or has two uses`);
      this.#taken[at] = 1;
    }
  }

  /** Takes `count` pages, and fills `into` from their start. */
  read(page: number, count: number, kind: number, into: Buffer): void {
    this.take(page, count);
    if (page * this.pageBytes + into.length > this.fileBytes) throw new Damage(`it ends before page ${page} does`);
    this.#fill(into, page * this.pageBytes);
    const transaction = longAt(into, pageField.transaction);
    const isRight = longAt(into, pageField.number) === page && into.readUInt16LE(pageField.flags) === kind;
    if (!isRight || transaction < 0 || transaction > this.transaction) throw new Damage(`page ${page} is overwritten`);
  }

  #meta(position: number): Buffer {
    const meta = this.#fill(Buffer.alloc(metaField.end), position);
    const isMeta = meta.readUInt16LE(pageField.flags) === pageKind.meta && meta.readUInt32LE(metaField.magic) === magic;
    if (isMeta && meta.readUInt32LE(metaField.version) === dataVersion) return meta;
    throw new Damage('its header is missing or overwritten');
  }

  /** Zero for what is no page, which is left for `read` to find. */
  #writtenBy(page: number): number {
    if (page < 0 || page * this.pageBytes >= this.fileBytes) return 0;
    const header = this.#fill(Buffer.alloc(pageField.body), page * this.pageBytes);
    return longAt(header, pageField.number) === page ? longAt(header, pageField.transaction) : 0;
  }

  #fill(into: Buffer, position: number): Buffer {
    for (let at = 0; at < into.length; ) {
      const count = readSync(this.#fd, into, at, into.length - at, position + at);
      if (count === 0) throw new Damage(`it is cut short at ${this.fileBytes} bytes`);
      at += count;
    }
    return into;
  }
}

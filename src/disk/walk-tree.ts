import { Damage, longAt, type PageFile, pageField, pageKind, type Tree } from './page-file.ts';

/** The layouts of MDB_node, and of the MDB_ovpage that stands in for a large value. */
const nodeField = { size: 0, flags: 4, keySize: 6, key: 8 } as const;
const overflowField = { page: 0, transaction: 8, count: 16, end: 24 } as const;
const isLarge = 1;

export interface Visitor {
  /** Whether an entry is sound. Its value follows its key, and `bytes` is reused after the call. */
  readonly accepts: (bytes: Buffer, keyAt: number, valueAt: number, end: number, view: DataView) => boolean;
  /** A value that has pages of its own is then left unread, and comes as an empty one. */
  readonly skipsLargeValues?: boolean;
  /** Keys are numbers, which do not sort as bytes do. */
  readonly isUnordered?: boolean;
  readonly nodeFlags?: number;
}

/** A page, and the keys between which a search would go there. */
interface Place {
  readonly page: number;
  readonly from: string;
  readonly below: string | undefined;
}

/** Visits each entry, and checks that a search would find it. It yields wherever it may be paused. */
export function* walkTree(file: PageFile, tree: Tree, visitor: Visitor): Generator<void> {
  const bytes = Buffer.allocUnsafe(file.pageBytes);
  const view = viewOf(bytes);
  let level: Place[] = tree.root === -1 ? [] : [{ page: tree.root, from: '', below: undefined }];
  let entries = 0;
  for (let height = tree.depth; height > 0 && level.length > 0; height--) {
    const next: Place[] = [];
    // In the file's order, so that the system reads ahead.
    for (const place of level.sort((a, b) => a.page - b.page)) {
      const isLeaf = height === 1;
      file.read(place.page, 1, isLeaf ? pageKind.leaf : pageKind.branch, bytes);
      const nodes = nodesOf(bytes, isLeaf);
      if (
        nodes === undefined ||
        !(visitor.isUnordered || isOrdered(bytes, view, isLeaf ? nodes : nodes.slice(1), place))
      ) {
        throw new Damage(`page ${place.page} is overwritten`);
      }
      if (isLeaf) {
        entries += nodes.length;
        for (const node of visitSmall(bytes, view, nodes, visitor, place)) yield visitLarge(file, bytes, node, visitor);
      } else next.push(...childrenOf(bytes, nodes, place));
      yield;
    }
    level = next;
  }
  const isWhole = level.length === 0 && entries === tree.entries && (entries === 0) === (tree.depth === 0);
  if (!isWhole) throw new Damage(`it has ${entries} entries where it should have ${tree.entries}`);
}

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const shortAt = (bytes: Buffer, at: number): number => (bytes[at] as number) | ((bytes[at + 1] as number) << 8);
const sizeOf = (bytes: Buffer, node: number): number => shortAt(bytes, node) + shortAt(bytes, node + 2) * 2 ** 16;
const keyEnd = (bytes: Buffer, node: number): number => node + nodeField.key + shortAt(bytes, node + nodeField.keySize);
const keyOf = (bytes: Buffer, node: number) => bytes.toString('latin1', node + nodeField.key, keyEnd(bytes, node));

/** Where each node starts, if together they fill the top of the page, as LMDB keeps them. */
function nodesOf(bytes: Buffer, isLeaf: boolean): number[] | undefined {
  const lower = pageField.body + shortAt(bytes, pageField.lower);
  const upper = pageField.body + shortAt(bytes, pageField.upper);
  if (lower > upper || upper >= bytes.length || lower % 2 !== 0) return undefined;
  const nodes: number[] = [];
  let filled = 0;
  for (let at = pageField.body; at < lower; at += 2) {
    const node = pageField.body + shortAt(bytes, at);
    const valueBytes = shortAt(bytes, node + nodeField.flags) === isLarge ? overflowField.end : sizeOf(bytes, node);
    const end = keyEnd(bytes, node) + (isLeaf ? valueBytes : 0);
    if (node < upper || end > bytes.length) return undefined;
    filled += end + (end % 2) - node;
    nodes.push(node);
  }
  return upper + filled === bytes.length ? nodes : undefined;
}

function isOrdered(bytes: Buffer, view: DataView, nodes: readonly number[], { from, below }: Place): boolean {
  for (let index = 1; index < nodes.length; index++) {
    if (!isBelow(bytes, view, nodes[index - 1] as number, nodes[index] as number)) return false;
  }
  const [first, last] = [nodes[0], nodes.at(-1)];
  if (first === undefined || last === undefined) return true;
  return keyOf(bytes, first) >= from && (below === undefined || keyOf(bytes, last) < below);
}

function isBelow(bytes: Buffer, view: DataView, node: number, other: number): boolean {
  const end = keyEnd(bytes, node);
  const otherEnd = keyEnd(bytes, other);
  let at = node + nodeField.key;
  let otherAt = other + nodeField.key;
  while (at + 4 <= end && otherAt + 4 <= otherEnd && view.getInt32(at) === view.getInt32(otherAt)) {
    at += 4;
    otherAt += 4;
  }
  for (; at < end && otherAt < otherEnd; at++, otherAt++) {
    if (bytes[at] !== bytes[otherAt]) return (bytes[at] as number) < (bytes[otherAt] as number);
  }
  return otherAt < otherEnd;
}

/** A branch's first key does not count. */
function childrenOf(bytes: Buffer, nodes: readonly number[], parent: Place): Place[] {
  const keys = nodes.map((node, index) => (index === 0 ? parent.from : keyOf(bytes, node)));
  return keys.map((from, index) => ({
    page: bytes.readUIntLE(nodes[index] as number, 6),
    from,
    below: keys[index + 1] ?? parent.below,
  }));
}

/** Gives the nodes that it has left, because their values lie elsewhere. */
function visitSmall(
  bytes: Buffer,
  view: DataView,
  nodes: readonly number[],
  visitor: Visitor,
  { page }: Place,
): number[] {
  const large: number[] = [];
  for (const node of nodes) {
    const flags = shortAt(bytes, node + nodeField.flags);
    const valueAt = keyEnd(bytes, node);
    const end = valueAt + sizeOf(bytes, node);
    if (flags === isLarge) large.push(node);
    else if (flags !== (visitor.nodeFlags ?? 0) || !visitor.accepts(bytes, node + nodeField.key, valueAt, end, view)) {
      throw new Damage(`an entry on page ${page} has changed`);
    }
  }
  return large;
}

function visitLarge(file: PageFile, leaf: Buffer, node: number, visitor: Visitor): void {
  const at = keyEnd(leaf, node);
  const [page, count] = [longAt(leaf, at + overflowField.page), longAt(leaf, at + overflowField.count)];
  const transaction = longAt(leaf, at + overflowField.transaction);
  const size = pageField.body + sizeOf(leaf, node);
  const damage = (): Damage => new Damage(`the entry on page ${page} has changed or is cut short`);
  const fits = size <= count * file.pageBytes && page >= 0 && page * file.pageBytes + size <= file.fileBytes;
  if (!fits || transaction < 0 || transaction > file.transaction) throw damage();

  const key = leaf.subarray(node + nodeField.key, at);
  const bytes = Buffer.allocUnsafe(key.length + (visitor.skipsLargeValues ? pageField.body : size));
  file.read(page, count, pageKind.overflow, bytes.subarray(key.length));
  const isCounted = bytes.readUInt32LE(key.length + pageField.count) === count;
  key.copy(bytes, pageField.body);
  if (!isCounted || !visitor.accepts(bytes, pageField.body, pageField.body + key.length, bytes.length, viewOf(bytes)))
    throw damage();
}

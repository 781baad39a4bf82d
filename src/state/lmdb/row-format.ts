import type { StoreKey } from '../../model/codec.ts';
import type { Row } from '../../model/record.ts';

/** LMDB takes no empty key, and a reverse scan skips the key 0x00, so every key starts with this byte. */
const rowPrefix = 1;
const timestampBytes = 6;

/** The upper bound of an open range. */
export const afterAllKeys = 0;

/** lmdb-js copies keys with these straight between strings and its own buffers. */
export const keyEncoder = {
  writeKey(key: StoreKey | typeof afterAllKeys, target: Buffer, start: number): number {
    if (key === afterAllKeys) return target.writeUInt8(rowPrefix + 1, start);
    // On a RangeError, lmdb-js tries again with a fresh buffer.
    if (start + key.length >= target.length) throw new RangeError('the key does not fit');
    target[start] = rowPrefix;
    for (let at = 0; at < key.length; at++) target[start + 1 + at] = key.charCodeAt(at);
    return start + 1 + key.length;
  },
  readKey(source: Buffer, start: number, end: number): StoreKey {
    return source.toString('latin1', start + 1, end);
  },
};

/** A stored row is its timestamp, then its value as the codec wrote it. A tombstone gives null. */
export function encodeRow({ value, timestamp }: Row): Buffer | null {
  if (value === null) return null;
  const stored = Buffer.allocUnsafe(timestampBytes + Buffer.byteLength(value));
  stored.writeUIntBE(timestamp, 0, timestampBytes);
  if (typeof value === 'string') stored.write(value, timestampBytes);
  else stored.set(value, timestampBytes);
  return stored;
}

/** Copies, since `bytes` may be lmdb-js's shared buffer, of which only `length` is true. */
export function decodeRow(bytes: Uint8Array, textual: boolean): Row {
  // A large value comes as a plain view of the mapped file.
  const stored = bytes instanceof Buffer ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const value = textual
    ? stored.toString('utf8', timestampBytes, stored.length)
    : new Uint8Array(stored.buffer, stored.byteOffset + timestampBytes, stored.length - timestampBytes).slice();
  return { value, timestamp: stored.readUIntBE(0, timestampBytes) };
}

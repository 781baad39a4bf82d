import type { StoreKey } from '../codec.ts';
import { DataError } from '../errors.ts';
import { bytesOf, type Payload } from '../payload.ts';

/** Every number passes through these eight bytes, big-endian as in Java, so that none needs a view of its own. */
export const word = new DataView(new ArrayBuffer(8));
const wordBytes = new Uint8Array(word.buffer);
export const signBit = 0x80000000;

export function wordAsBytes(size: 4 | 8): Uint8Array {
  const bytes = new Uint8Array(size);
  for (let at = 0; at < size; at++) bytes[at] = wordBytes[at] as number;
  return bytes;
}

export function wordOfPayload(payload: Payload, size: 4 | 8, javaType: string): DataView {
  const bytes = bytesOf(payload);
  if (bytes.length !== size) throw new DataError(`has ${bytes.length} bytes, where a Java ${javaType} has ${size}`);
  for (let at = 0; at < size; at++) wordBytes[at] = bytes[at] as number;
  return word;
}

export function wordOfStoreKey(key: StoreKey, size: 4 | 8, from = 0): DataView {
  for (let at = 0; at < size; at++) wordBytes[at] = key.charCodeAt(from + at);
  return word;
}

/** `high` and `low` are the two 32-bit halves. */
export function storeKeyOfHalves(high: number, low: number): StoreKey {
  // biome-ignore format: a row for each half
  return String.fromCharCode(
    high >>> 24, (high >>> 16) & 0xff, (high >>> 8) & 0xff, high & 0xff,
    low >>> 24, (low >>> 16) & 0xff, (low >>> 8) & 0xff, low & 0xff,
  );
}

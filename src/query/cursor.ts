import { crc32 } from 'node:zlib';
import type { StoreKey } from '../model/codec.ts';
import { StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';

// A cursor is the last key, so it pins no snapshot and holds on any instance. Its checksum also covers `scope`,
// which ties it to one store, index and direction.

export function formatCursor(scope: string, key: StoreKey): string {
  const bytes = Buffer.from(`\0\0\0\0${key}`, 'latin1');
  bytes.writeUInt32BE(crc32(bytes.subarray(4), crc32(scope)));
  return bytes.toString('base64url');
}

export function parseCursor(scope: string, cursor: string): StoreKey {
  const key = Buffer.from(cursor, 'base64url').toString('latin1', 4);
  if (key.length <= limits.keyBytesMax + 24 && formatCursor(scope, key) === cursor) return key;
  throw new StillwellError(
    'BAD_REQUEST',
    'cursor is not from this read of this store, index and direction, or the index has changed; pass next as it came, or start again',
  );
}

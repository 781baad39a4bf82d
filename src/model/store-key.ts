import type { Codec, StoreKey } from './codec.ts';
import { DataError, messageOf, StillwellError } from './errors.ts';
import { limits } from './limits.ts';

/** Checks a key, and gives its stored form. */
export function storeKeyOf<K>(codec: Codec<K>, key: K): StoreKey {
  let stored: StoreKey;
  try {
    stored = codec.order.encode(key);
  } catch (error) {
    throw keyError(error);
  }
  // A windowed key has checked its own key, and its window fits in the room that the limit leaves.
  return codec.name === 'windowed' ? stored : checkKeyLength(stored);
}

export function checkKeyLength(stored: StoreKey): StoreKey {
  if (stored.length <= limits.keyBytesMax) return stored;
  throw new StillwellError(
    'KEY_TOO_LONG',
    `the key takes ${stored.length} bytes, and a store allows ${limits.keyBytesMax}; use a shorter key, such as a hash`,
  );
}

/** Says that what a codec refused was a key, which is the input's fault more often than the app's. */
export function keyError(cause: unknown): unknown {
  if (!(cause instanceof DataError)) return cause;
  return new StillwellError('INVALID_KEY', describeRefusal('key', cause), { cause });
}

export function describeRefusal(part: 'key' | 'value', { path, message }: DataError): string {
  return path.length === 0 ? `the ${part} ${message}` : `the ${part}'s ${message}`;
}

export function undecodable(part: 'key' | 'value', cause: unknown): StillwellError {
  const reason = cause instanceof DataError ? describeRefusal(part, cause) : `the ${part}: ${messageOf(cause)}`;
  return new StillwellError('INVALID_DATA', reason, { cause });
}

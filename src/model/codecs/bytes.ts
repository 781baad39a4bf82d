import type { Codec } from '../codec.ts';
import { DataError } from '../errors.ts';
import { bytesOf, type Payload } from '../payload.ts';
import { bytesOfStoreKey, storeKeyOfBytes } from './store-key.ts';

function check(value: unknown): Uint8Array {
  if (value instanceof Uint8Array) return value;
  throw new DataError('must be a Uint8Array');
}

/** Not `slice`, which on a Buffer shares memory. */
function copy(payload: Payload): Uint8Array {
  return typeof payload === 'string' ? bytesOf(payload) : new Uint8Array(payload);
}

function toBase64url(bytes: Uint8Array): string {
  return btoa(storeKeyOfBytes(check(bytes)))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
}

function fromBase64url(text: unknown): Uint8Array {
  const digits = typeof text === 'string' ? text.replace(/==?$/, '') : undefined;
  if (digits === undefined || /[^\w-]/.test(digits) || digits.length % 4 === 1) {
    throw new DataError('must be base64url: letters, digits, - and _');
  }
  return bytesOfStoreKey(atob(digits.replaceAll('-', '+').replaceAll('_', '/')));
}

const encode = (value: Uint8Array) => copy(check(value));
const toStoreKey = (key: Uint8Array) => storeKeyOfBytes(check(key));

export const bytesCodec: Codec<Uint8Array> = {
  name: 'bytes',
  nullable: false,
  schema: { type: 'string', contentEncoding: 'base64url' },
  textual: false,
  canonical: true,
  order: { encode: toStoreKey, decode: bytesOfStoreKey, prefix: toStoreKey },
  encode,
  encodeKey: encode,
  decode: copy,
  restore: copy,
  toJson: toBase64url,
  fromJson: fromBase64url,
  toText: toBase64url,
  fromText: fromBase64url,
};

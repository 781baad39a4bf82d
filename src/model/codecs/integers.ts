import type { Codec } from '../codec.ts';
import { DataError } from '../errors.ts';
import type { Payload } from '../payload.ts';
import { parseInteger } from './number-text.ts';
import { refusePrefix } from './store-key.ts';
import { signBit, storeKeyOfHalves, word, wordAsBytes, wordOfPayload, wordOfStoreKey } from './words.ts';

// Stored keys flip the sign bit, which puts negative numbers first.

const halfRange = 2 ** 32;

function checkInt32(value: unknown): number {
  if (typeof value === 'number' && (value | 0) === value) return value | 0;
  throw new DataError('must be an integer from -2147483648 to 2147483647');
}

function encodeInt32(value: number): Uint8Array {
  word.setInt32(0, checkInt32(value));
  return wordAsBytes(4);
}

const decodeInt32 = (payload: Payload) => wordOfPayload(payload, 4, 'Integer').getInt32(0);

export const int32Codec: Codec<number> = {
  name: 'int32',
  nullable: false,
  schema: { type: 'integer', format: 'int32' },
  textual: false,
  canonical: true,
  order: {
    encode(key) {
      const bits = checkInt32(key) ^ signBit;
      return String.fromCharCode(bits >>> 24, (bits >>> 16) & 0xff, (bits >>> 8) & 0xff, bits & 0xff);
    },
    decode: (key) => wordOfStoreKey(key, 4).getInt32(0) ^ signBit,
    prefix: refusePrefix,
  },
  encode: encodeInt32,
  encodeKey: encodeInt32,
  decode: decodeInt32,
  restore: decodeInt32,
  toJson: (value) => value,
  fromJson: checkInt32,
  toText: String,
  fromText: (text) => checkInt32(parseInteger(text)),
};

function checkInt64(value: unknown): bigint {
  if (typeof value !== 'bigint') throw new DataError('must be a bigint');
  if (BigInt.asIntN(64, value) !== value) throw new DataError('must be an integer from -2^63 to 2^63 - 1');
  return value;
}

function encodeInt64(value: bigint): Uint8Array {
  word.setBigInt64(0, checkInt64(value));
  return wordAsBytes(8);
}

function int64FromJson(json: unknown): bigint {
  const value = typeof json === 'string' ? parseInteger(json) : json;
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return checkInt64(BigInt(value as number | bigint));
  throw new DataError('must be an integer in decimal digits');
}

const decodeInt64 = (payload: Payload) => wordOfPayload(payload, 8, 'Long').getBigInt64(0);

export const int64Codec: Codec<bigint> = {
  name: 'int64',
  nullable: false,
  schema: { type: 'string', format: 'int64', pattern: '^-?[0-9]+$' },
  textual: false,
  canonical: true,
  order: {
    encode(key) {
      word.setBigInt64(0, checkInt64(key));
      return storeKeyOfHalves(word.getInt32(0) ^ signBit, word.getInt32(4));
    },
    decode(key) {
      word.setInt32(0, wordOfStoreKey(key, 8).getInt32(0) ^ signBit);
      return word.getBigInt64(0);
    },
    prefix: refusePrefix,
  },
  encode: encodeInt64,
  encodeKey: encodeInt64,
  decode: decodeInt64,
  restore: decodeInt64,
  toJson: String,
  fromJson: int64FromJson,
  toText: String,
  fromText: int64FromJson,
};

function checkCount(value: unknown): number {
  if (Number.isSafeInteger(value)) return value as number;
  throw new DataError('must be an integer between -2^53 and 2^53');
}

function encodeCount(value: number): Uint8Array {
  word.setInt32(0, Math.floor(checkCount(value) / halfRange));
  word.setUint32(4, value >>> 0);
  return wordAsBytes(8);
}

const decodeCount = (payload: Payload) =>
  checkCount(wordOfPayload(payload, 8, 'Long').getInt32(0) * halfRange + word.getUint32(4));

/** A Java Long on topics, and a plain number everywhere else. */
export const countCodec: Codec<number> = {
  name: 'int64',
  nullable: false,
  schema: { type: 'integer' },
  textual: false,
  canonical: true,
  order: {
    encode: (key) => storeKeyOfHalves(Math.floor(checkCount(key) / halfRange) ^ signBit, key >>> 0),
    decode: (key) => (wordOfStoreKey(key, 8).getInt32(0) ^ signBit) * halfRange + word.getUint32(4),
    prefix: refusePrefix,
  },
  encode: encodeCount,
  encodeKey: encodeCount,
  decode: decodeCount,
  restore: decodeCount,
  toJson: (value) => value,
  fromJson: checkCount,
  toText: String,
  fromText: (text) => checkCount(parseInteger(text)),
};

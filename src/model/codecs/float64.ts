import type { Codec, StoreKey } from '../codec.ts';
import { DataError } from '../errors.ts';
import type { Payload } from '../payload.ts';
import { parseDecimal } from './number-text.ts';
import { refusePrefix } from './store-key.ts';
import { signBit, storeKeyOfHalves, word, wordAsBytes, wordOfPayload, wordOfStoreKey } from './words.ts';

/** JSON has no numbers for these, so they travel as strings, spelt as Java and JavaScript both spell them. */
const nonFinite = ['NaN', 'Infinity', '-Infinity'];
const javaNaN = 0x7ff8000000000000n;

function load(value: number): void {
  if (typeof value !== 'number') throw new DataError('must be number');
  if (Number.isNaN(value)) word.setBigUint64(0, javaNaN);
  else word.setFloat64(0, value);
}

/** Keys are equal as in a Map: -0 is 0, and there is one NaN, which sorts last. */
const asKey = (key: number) => (key === 0 ? 0 : key);

export function storeKeyOfNumber(key: number): StoreKey {
  load(asKey(key));
  const high = word.getInt32(0);
  const low = word.getInt32(4);
  return high < 0 ? storeKeyOfHalves(~high, ~low) : storeKeyOfHalves(high ^ signBit, low);
}

export function numberOfStoreKey(key: StoreKey, from = 0): number {
  const high = wordOfStoreKey(key, 8, from).getInt32(0);
  word.setInt32(0, high < 0 ? high ^ signBit : ~high);
  if (high >= 0) word.setInt32(4, ~word.getInt32(4));
  return word.getFloat64(0);
}

function encode(value: number): Uint8Array {
  load(value);
  return wordAsBytes(8);
}

function fromJson(json: unknown): number {
  if (typeof json === 'string' && nonFinite.includes(json)) return Number(json);
  const value = typeof json === 'bigint' ? Number(json) : json;
  if (Number.isFinite(value)) return value as number;
  throw new DataError('must be a decimal number within the range of a double');
}

const decode = (payload: Payload) => wordOfPayload(payload, 8, 'Double').getFloat64(0);

export const float64Codec: Codec<number> = {
  name: 'float64',
  nullable: false,
  schema: {
    anyOf: [
      { type: 'number', format: 'double' },
      { type: 'string', enum: nonFinite },
    ],
  },
  textual: false,
  canonical: false,
  order: { encode: storeKeyOfNumber, decode: (key) => numberOfStoreKey(key), prefix: refusePrefix },
  encode,
  encodeKey: (key) => encode(asKey(key)),
  decode,
  restore: decode,
  toJson: (value) => (Number.isFinite(value) ? value : String(value)),
  fromJson,
  toText: String,
  fromText: (text) => fromJson(parseDecimal(text) ?? text),
};

import type { Codec } from '../codec.ts';
import { textOf } from '../payload.ts';
import { checkText, storeKeyOfText, textOfStoreKey } from './store-key.ts';

export const stringCodec: Codec<string> = {
  name: 'string',
  nullable: false,
  schema: { type: 'string' },
  textual: true,
  canonical: true,
  order: { encode: storeKeyOfText, decode: textOfStoreKey, prefix: storeKeyOfText },
  encode: checkText,
  encodeKey: checkText,
  decode: textOf,
  restore: textOf,
  toJson: (value) => value,
  fromJson: checkText,
  toText: checkText,
  fromText: checkText,
};

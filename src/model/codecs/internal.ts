import type { AnyCodec, Codec, StoreKey } from '../codec.ts';
import { isCustom } from '../copy.ts';
import { bytesOf, type Payload } from '../payload.ts';
import type { Header } from '../record.ts';
import { bytesCodec } from './bytes.ts';
import { bytesOfStoreKey, storeKeyOfBytes } from './store-key.ts';
import { stringCodec } from './string.ts';

// What operators keep in their own stores and topics. None of it reaches a URL or a JSON answer.

function internalCodec<T>(encode: (value: T) => Payload, restore: (bytes: Uint8Array) => T): Codec<T> {
  const decode = (payload: Payload): T => restore(bytesOf(payload));
  return { ...(bytesCodec as AnyCodec), encode, encodeKey: encode, decode, restore: decode } as Codec<T>;
}

const same = (key: StoreKey): StoreKey => key;

/** A key that is already in its stored form. */
export const rowKeyCodec: Codec<StoreKey> = {
  ...internalCodec(bytesOfStoreKey, storeKeyOfBytes),
  order: { encode: same, decode: same, prefix: same },
};

export type Fields = readonly unknown[];

const lengthBytes = 4;

/** Each field is its length as an int32, -1 for null, then its bytes. A value may leave out its last fields. */
export function fieldsCodec(...codecs: readonly AnyCodec[]): Codec<Fields> {
  const list = { ...listCodec((index) => codecs[index] as AnyCodec), fields: codecs };
  // Only its own codec can copy a custom field.
  return codecs.some(isCustom) ? { ...list, name: 'custom' } : list;
}

function listCodec(codecAt: (index: number) => AnyCodec): Codec<Fields> {
  const encode = (fields: Fields): Payload => {
    const parts = fields.map((field, index) => (field == null ? null : bytesOf(codecAt(index).encode(field))));
    const bytes = new Uint8Array(parts.reduce((sum, part) => sum + lengthBytes + (part?.length ?? 0), 0));
    let at = 0;
    for (const part of parts) {
      for (let shift = 24; shift >= 0; shift -= 8) bytes[at++] = (part?.length ?? -1) >> shift;
      if (part !== null) bytes.set(part, at);
      at += part?.length ?? 0;
    }
    return bytes;
  };
  return internalCodec(encode, (bytes) => {
    const fields: unknown[] = [];
    for (let at = 0; at < bytes.length; ) {
      let length = 0;
      for (const end = at + lengthBytes; at < end; at++) length = (length << 8) | (bytes[at] as number);
      fields.push(length < 0 ? null : codecAt(fields.length).restore(bytes.subarray(at, at + length)));
      at += Math.max(length, 0);
    }
    return fields;
  });
}

const namesAndValues = listCodec((index) => (index % 2 === 0 ? stringCodec : bytesCodec));

export const headersCodec = internalCodec<readonly Header[]>(
  (headers) => namesAndValues.encode(headers.flatMap(({ key, value }) => [key, value])),
  (bytes) => {
    const fields = namesAndValues.restore(bytes);
    return fields.flatMap((key, at) => (at % 2 === 0 ? [{ key, value: fields[at + 1] } as Header] : []));
  },
);

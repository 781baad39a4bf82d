import type { TSchema } from 'typebox';
import type { Codec } from '../codec.ts';
import { DataError, messageOf, StillwellError } from '../errors.ts';
import { bytesOf, type Payload } from '../payload.ts';
import { bytesCodec } from './bytes.ts';
import { jsonCodec } from './json.ts';
import { SchemaShape } from './schema-shape.ts';
import { bytesOfStoreKey, checkText, refusePrefix, storeKeyOfBytes } from './store-key.ts';

export interface CustomCodec<T> {
  /** A string stands for its UTF-8 bytes. Equal keys must give equal bytes, and keys sort by them. */
  readonly encode: (value: T) => Uint8Array | string;
  readonly decode: (bytes: Uint8Array) => T;
  /** With a schema, values are JSON data, and HTTP shows them as they are. Without, it shows their bytes. */
  readonly schema?: TSchema;
}

export function customCodec<T>(custom: CustomCodec<T>): Codec<T> {
  if (typeof custom?.encode !== 'function' || typeof custom.decode !== 'function') {
    throw new StillwellError('INVALID_APP', 'codec.custom needs two functions; pass { encode, decode }');
  }
  const json = custom.schema && jsonCodec<T>(custom.schema);

  function encode(value: T): Uint8Array {
    const payload = attempt('encoded', custom.encode, json ? json.fromJson(value) : value);
    if (typeof payload === 'string') return bytesOf(checkText(payload));
    if (payload instanceof Uint8Array) return new Uint8Array(payload);
    throw new DataError('cannot be encoded: encode must return a Uint8Array or a string, and cannot be async');
  }

  function restore(payload: Payload): T {
    const value = attempt('decoded', custom.decode, bytesCodec.decode(payload));
    if (value !== undefined && !(value instanceof Promise)) return value;
    throw new DataError('cannot be decoded: decode must return a value, and cannot be async');
  }

  function decode(payload: Payload): T {
    const value = restore(payload);
    return json && value !== null ? json.fromJson(value) : value;
  }

  return {
    name: 'custom',
    nullable: false,
    textual: false,
    canonical: false,
    order: {
      encode: (key) => storeKeyOfBytes(encode(key)),
      decode: (key) => restore(bytesOfStoreKey(key)),
      prefix: refusePrefix,
    },
    encode,
    encodeKey: encode,
    decode,
    restore,
    ...(json ? shownAsJson(json) : shownAsBytes(encode, decode)),
  };
}

type Shown<T> = Pick<Codec<T>, 'schema' | 'toJson' | 'fromJson' | 'toText' | 'fromText'>;

function shownAsJson<T>({ schema, toJson, fromJson, toText, fromText }: Codec<T>): Shown<T> {
  const isText = [...SchemaShape.of(schema).types()].join() === 'string';
  return { schema, toJson, fromJson, toText: isText ? checkText : toText, fromText: isText ? fromJson : fromText };
}

function shownAsBytes<T>(encode: (value: T) => Uint8Array, decode: (bytes: Uint8Array) => T): Shown<T> {
  const toText = (value: T) => bytesCodec.toText(encode(value));
  const fromJson = (json: unknown) => decode(bytesCodec.fromJson(json));
  return { schema: bytesCodec.schema, toJson: toText, fromJson, toText, fromText: fromJson };
}

function attempt<In, Out>(done: 'encoded' | 'decoded', convert: (input: In) => Out, input: In): Out {
  try {
    return convert(input);
  } catch (cause) {
    throw new DataError(`cannot be ${done}: ${messageOf(cause)}`, [], { cause });
  }
}

import fc from 'fast-check';
import { Type } from 'typebox';
import { describe, expect, test } from 'vitest';
import { codec, countCodec } from '../../src/model/codecs/index.ts';
import { parseJson } from '../../src/model/json.ts';
import { bytesOf } from '../../src/model/payload.ts';

const hex = (payload) => Buffer.from(bytesOf(payload)).toString('hex');
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const seeded = { seed: 1, numRuns: 500 };

test.each([
  ['string', 'aé€😀', '61c3a9e282acf09f9880'],
  ['string', '\ufeffa', 'efbbbf61'],
  ['int32', 258, '00000102'],
  ['int32', -2, 'fffffffe'],
  ['int64', 2n ** 53n + 1n, '0020000000000001'],
  ['int64', -(2n ** 63n), '8000000000000000'],
  ['float64', 1.5, '3ff8000000000000'],
  ['float64', -0, '8000000000000000'],
  ['float64', Number.NaN, '7ff8000000000000'],
  ['bytes', Uint8Array.of(0, 255), '00ff'],
])("%s writes %o as Java's serde does", (name, value, bytes) => {
  expect(hex(codec[name]().encode(value))).toBe(bytes);
  expect(codec[name]().decode(Buffer.from(bytes, 'hex'))).toEqual(value);
});

test('a count is a Long on topics and a number in JSON', () => {
  expect(hex(countCodec.encode(2 ** 32 + 5))).toBe('0000000100000005');
  expect(hex(countCodec.encode(-1))).toBe('ffffffffffffffff');
  expect(countCodec.toJson(7)).toBe(7);
  expect(() => countCodec.decode(Buffer.from('0020000000000001', 'hex'))).toThrow('2^53');
});

describe.each([
  ['string', codec.string(), fc.string({ unit: 'binary' }), byBytes],
  ['int32', codec.int32(), fc.integer(), compare],
  ['int64', codec.int64(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), compare],
  ['count', countCodec, fc.maxSafeInteger(), compare],
  ['float64', codec.float64(), fc.double({ noNaN: true }).map((it) => it + 0), compare],
  ['bytes', codec.bytes(), fc.uint8Array(), byBytes],
])('%s', (_name, it, values, order) => {
  test('every form gives the value back', () => {
    const property = fc.property(values, (value) => {
      expect(it.decode(bytesOf(it.encode(value)))).toEqual(value);
      expect(it.restore(it.encodeKey(value))).toEqual(value);
      expect(it.order.decode(it.order.encode(value))).toEqual(value);
      expect(it.fromJson(parseJson(JSON.stringify(it.toJson(value))))).toEqual(value);
      expect(it.fromText(it.toText(value))).toEqual(value);
    });
    fc.assert(property, seeded);
  });

  test('stored keys are bytes in the order of their values', () => {
    const property = fc.property(values, values, (a, b) => {
      expect(it.order.encode(a)).not.toMatch(/[\u0100-\uffff]/);
      expect(compare(it.order.encode(a), it.order.encode(b))).toBe(order(a, b));
    });
    fc.assert(property, seeded);
  });
});

test('equal float keys have one spelling, and NaN sorts last', () => {
  const { encodeKey, decode, order, toJson, fromJson } = codec.float64();
  const otherNaN = decode(Buffer.from('fff8000000000123', 'hex'));
  expect([hex(encodeKey(-0)), order.encode(-0)]).toEqual([hex(encodeKey(0)), order.encode(0)]);
  expect([hex(encodeKey(otherNaN)), order.encode(otherNaN)]).toEqual(['7ff8000000000000', order.encode(Number.NaN)]);
  expect(order.encode(otherNaN) > order.encode(Infinity)).toBe(true);
  expect([toJson(otherNaN), fromJson('NaN')]).toEqual(['NaN', Number.NaN]);
});

test('int64 takes a string, a number or a bigint from a request', () => {
  expect(['-5', -5, -5n].map(codec.int64().fromJson)).toEqual([-5n, -5n, -5n]);
});

test.each([
  ['string', 'encode', ['\ud800', 5]],
  ['string', 'decode', [Uint8Array.of(0xff)]],
  ['int32', 'encode', [2 ** 31, 1.5, '1', Number.NaN]],
  ['int32', 'decode', [new Uint8Array(8), new Uint8Array(0)]],
  ['int32', 'fromText', ['', ' 1', '0x10', '1e3', '1.0', '2147483648']],
  ['int64', 'encode', [1, 2n ** 63n]],
  ['int64', 'fromJson', [2 ** 53, 1.5, '', '0x10', '9223372036854775808', true]],
  ['float64', 'fromText', ['', '1,5', '0x10', '1e999']],
  ['float64', 'fromJson', ['1.5', Infinity]],
  ['bytes', 'fromText', ['a+b/', 'a', 'a b']],
  ['bytes', 'encode', ['text', [1]]],
])('%s.%s refuses %o', (name, method, inputs) => {
  for (const input of inputs) {
    expect(() => codec[name]()[method](input)).toThrow(expect.objectContaining({ code: 'INVALID_DATA' }));
  }
});

test('only strings and bytes have prefixes, and half a character is none', () => {
  expect(codec.string().order.encode('éa').startsWith(codec.string().order.prefix('é'))).toBe(true);
  expect(() => codec.string().order.prefix('\ud83d')).toThrow('surrogate');
  expect(() => codec.int32().order.prefix(1)).toThrow('has no prefixes');
});

test('bytes share no memory with a Buffer, and may be long', () => {
  const buffer = Buffer.alloc(300_000, 251);
  const copies = [codec.bytes().encode(buffer), codec.bytes().decode(buffer)];
  expect(codec.bytes().toJson(buffer)).toBe(buffer.toString('base64url'));
  buffer.fill(0);
  expect(copies.map((copy) => copy[0])).toEqual([251, 251]);
});

test('nullable marks a copy of its codec', () => {
  expect(codec.nullable(codec.int32())).toMatchObject({ name: 'int32', nullable: true });
  expect(codec.int32().nullable).toBe(false);
});

describe('custom', () => {
  const pair = {
    encode: ([a, b]) => Uint8Array.of(a, b),
    decode: (bytes) => (bytes.length === 2 ? [...bytes] : JSON.parse('{')),
  };

  test('shows values as JSON with a schema, and as bytes without', () => {
    const typed = codec.custom({ ...pair, schema: Type.Array(Type.Integer()) });
    expect([typed.toJson([1, 2]), typed.fromText('[1,2]'), hex(typed.encode([1, 2]))]).toEqual([
      [1, 2],
      [1, 2],
      '0102',
    ]);
    expect(() => typed.fromJson([1, 'x'])).toThrow('1 must be integer');
    expect([codec.custom(pair).toJson([1, 2]), codec.custom(pair).fromJson('AQI')]).toEqual(['AQI', [1, 2]]);
  });

  test('turns what its functions do wrong into data errors', () => {
    expect(() => codec.custom(pair).decode(Uint8Array.of(1))).toThrow(/^cannot be decoded: /);
    expect(() => codec.custom({ ...pair, encode: async () => 'a' }).encode(1)).toThrow('cannot be async');
    expect(() => codec.custom({})).toThrow(expect.objectContaining({ code: 'INVALID_APP' }));
  });
});

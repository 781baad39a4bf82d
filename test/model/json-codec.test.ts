import fc from 'fast-check';
import { Type } from 'typebox';
import { describe, expect, test } from 'vitest';
import { codec } from '../../src/model/codecs/index.ts';
import { parseJson } from '../../src/model/json.ts';

const seeded = { seed: 2, numRuns: 500 };
const any = codec.json();
const order = codec.json(Type.Object({ customer: Type.String(), cents: Type.Integer() }));
const big = '9007199254740993';

describe('values', () => {
  test('keep the fields that the schema does not name', () => {
    const text = '{"customer":"a","cents":1,"__proto__":{"x":null}}';
    expect(order.encode(order.decode(Buffer.from(text)))).toBe(text);
  });

  test('a null document is null, and an undefined field is absent', () => {
    expect(order.decode('null')).toBeNull();
    expect([any.encode({ a: undefined }), any.encodeKey({ a: undefined })]).toEqual(['{}', '{}']);
  });

  test.each([
    [{ cents: 1 }, 'customer is missing'],
    [{ customer: 'a', cents: 1.5 }, 'cents must be integer'],
    [{ customer: 'a', cents: 1, x: { y: Number.NaN } }, 'x.y is NaN, which JSON cannot hold'],
    [{ customer: 'a', cents: 1, x: [1, undefined] }, 'x.1 is undefined, which JSON cannot hold'],
    [{ customer: 'a', cents: 1n }, 'cents is a bigint, which JSON cannot hold'],
    [{ customer: 'a', cents: 1, seen: new Set([1]) }, 'seen is an instance of Set, which JSON cannot hold'],
    [{ customer: 'a', cents: 1, at: new Date(0) }, 'at is an instance of Date, which JSON cannot hold'],
    [undefined, 'is undefined, which JSON cannot hold'],
    ['text', 'must be object'],
  ])('%o is not written', (value, message) => {
    expect(() => order.encode(value)).toThrow(expect.objectContaining({ code: 'INVALID_DATA', message }));
  });

  test.each([
    [Type.Union([Type.String(), Type.Null()]), 1, 'a must be string or null'],
    [Type.Union([Type.Literal('x'), Type.Literal('y')]), 'z', 'a must be "x" or "y"'],
    [Type.Union([Type.Null(), Type.Object({ b: Type.String() })]), { b: 1 }, 'a.b must be string'],
    [Type.Object({}, { additionalProperties: false }), { 'x/y': 1 }, 'a.x/y is not allowed'],
    [Type.Integer({ maximum: 5 }), 6, 'a must be <= 5'],
    [
      Type.Refine(
        Type.Integer(),
        (it) => it % 2 === 0,
        () => 'must be even',
      ),
      1,
      'a must be even',
    ],
  ])('a refusal says what would do (%#)', (schema, a, message) => {
    expect(() => codec.json(Type.Object({ a: schema })).fromJson({ a })).toThrow(expect.objectContaining({ message }));
  });

  test('deep nesting, a cycle and 1e999 are refused', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    const cycle = {};
    cycle.self = cycle;
    expect(any.encode(any.decode(nested(128)))).toBe(nested(128));
    for (const depth of [129, 200_000]) expect(() => any.decode(nested(depth))).toThrow('more than 128 levels');
    expect(() => any.encodeKey(cycle)).toThrow('more than 128 levels');
    expect(() => any.decode('{"a":1e999}')).toThrow('a is Infinity');
  });
});

describe('integers beyond 2^53', () => {
  const Tree = Type.Cyclic(
    { Node: Type.Object({ n: Type.Optional(Type.Integer()), next: Type.Optional(Type.Ref('Node')) }) },
    'Node',
  );

  test.each([
    [Type.Object({ const: Type.Integer() }), '{"const":N}', 'const'],
    [Type.Array(Type.Integer()), '[1,-N]', '1'],
    [Type.Tuple([Type.Number(), Type.Integer()]), '[N,N]', '1'],
    [Type.Object({ a: Type.Union([Type.Null(), Type.Integer()]) }), '{"a":N}', 'a'],
    [Type.Record(Type.String(), Type.Integer()), '{"k":N}', 'k'],
    [Type.Intersect([Type.Object({}), Type.Object({ a: Type.Integer() })]), '{"a":N}', 'a'],
    [Tree, '{"next":{"n":N}}', 'next.n'],
  ])('are refused wherever the schema has an Integer (%#)', (schema, template, path) => {
    const text = template.replaceAll('N', big);
    const { decode, encode, fromText } = codec.json(schema);
    for (const act of [() => decode(text), () => fromText(text), () => encode(JSON.parse(text))]) {
      expect(act).toThrow(`${path} is beyond 2^53`);
    }
  });

  test('are rounded only where the schema says Number', () => {
    const { fromText } = codec.json(Type.Object({ a: Type.Array(Type.Number()) }));
    expect(fromText(`{"a":[${big}]}`)).toEqual({ a: [2 ** 53] });
    expect(() => fromText(`{"a":[],"id":${big}}`)).toThrow('id is beyond 2^53');
    expect(() => any.decode(`{"id":${big}}`)).toThrow('id is beyond 2^53');
    expect(any.decode(any.encode([1e20, 2 ** 60, 1e300]))).toEqual([1e20, 2 ** 60, 1e300]);
  });

  test('parseJson gives them as bigints, and leaves all else to JSON.parse', () => {
    const parsed = parseJson(
      `{"__proto__":-${big},"s":"\\\\\\" ${big}","n":[9007199254740991,0.${big},${big}.0,${big}]}`,
    );
    expect(Object.entries(parsed)).toEqual([
      ['__proto__', -BigInt(big)],
      ['s', `\\" ${big}`],
      ['n', [2 ** 53 - 1, Number(`0.${big}`), 2 ** 53, BigInt(big)]],
    ]);
    expect(parseJson(big)).toBe(BigInt(big));
    expect(() => parseJson(`[${big},]`)).toThrow('is not valid JSON');
  });
});

describe('keys', () => {
  const text = fc.string({ unit: fc.constantFrom('\0', '\x01', '\x02', 'a', 'é', '\uffff', '😀'), maxLength: 3 });
  const number = fc.oneof(
    fc.integer({ min: -2, max: 2 }),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((it) => it + 0),
  );
  const { key } = fc.letrec((tie) => ({
    key: fc.oneof(
      { maxDepth: 3 },
      text,
      number,
      fc.constantFrom(null, true, false),
      fc.array(tie('key'), { maxLength: 3 }),
      fc.dictionary(text, tie('key'), { maxKeys: 3 }),
    ),
  }));
  const rank = (it) =>
    it === null ? 0 : Array.isArray(it) ? 4 : { boolean: 1, number: 2, string: 3, object: 5 }[typeof it];
  const members = (it) =>
    Array.isArray(it)
      ? it
      : Object.keys(it)
          .sort()
          .flatMap((name) => [name, it[name]]);
  function compare(a, b) {
    if (rank(a) !== rank(b)) return Math.sign(rank(a) - rank(b));
    if (typeof a === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b));
    if (rank(a) < 3) return a < b ? -1 : Number(a > b);
    const [left, right] = [members(a), members(b)];
    return (
      left
        .slice(0, right.length)
        .map((it, at) => compare(it, right[at]))
        .find(Boolean) ?? Math.sign(left.length - right.length)
    );
  }

  test('are canonical: fields by UTF-16 unit, numbers and escapes in their shortest form', () => {
    const spelt = '{"\\uffff":1E2, "😀":-0, "b":[1.50,1e21,"\\u000a\\u001F\\/"], "10":null, "9":true}';
    expect(any.encodeKey(any.decode(spelt))).toBe(
      '{"10":null,"9":true,"b":[1.5,1e+21,"\\n\\u001f/"],"😀":0,"\uffff":100}',
    );
    expect(() => any.encodeKey({ a: '\ud800' })).toThrow('surrogate');
  });

  test('are stored decodably and in order', () => {
    const property = fc.property(key, key, (a, b) => {
      const [left, right] = [any.order.encode(a), any.order.encode(b)];
      expect(any.order.decode(left)).toEqual(a);
      expect(left < right ? -1 : Number(left > right)).toBe(compare(a, b));
      expect(left === right).toBe(any.encodeKey(a) === any.encodeKey(b));
    });
    fc.assert(property, seeded);
  });

  test('a prefix matches the strings and arrays that start with it, and no others', () => {
    const matches = (whole, prefix) => any.order.encode(whole).startsWith(any.order.prefix(prefix));
    const texts = fc.array(text, { maxLength: 2 });
    fc.assert(
      fc.property(text, text, (a, b) => matches(a + b, a) && matches(a, b) === a.startsWith(b)),
      seeded,
    );
    fc.assert(
      fc.property(
        texts,
        texts,
        (a, b) => matches([...a, ...b], a) && matches(a, b) === b.every((it, at) => it === a[at]),
      ),
      seeded,
    );
    expect(matches(['a\0'], ['a'])).toBe(false);
    expect(() => any.order.prefix({})).toThrow('has no prefixes');
  });
});

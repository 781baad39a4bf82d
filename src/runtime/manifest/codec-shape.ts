import type { AnyCodec } from '../../model/codec.ts';
import { SchemaShape } from '../../model/codecs/schema-shape.ts';

/** What a codec's bytes mean, as far as that can be told from outside it. */
export interface CodecShape {
  readonly name: string;
  /** The codecs inside a windowed key, or inside an operator's own value. */
  readonly parts?: readonly CodecShape[];
  readonly json?: JsonShape;
}

interface JsonShape {
  /** None where the schema says nothing. */
  readonly types: readonly string[];
  readonly isRequired?: true;
  /** By step: `.name` for a field, `.*` for those of a record, `[0]` for an item. */
  readonly within?: Readonly<Record<string, JsonShape>>;
}

/** A schema may refer to itself, so each level shares this out among its parts. */
const placesMax = 20_000;
const depthMax = 8;

export function shapeOfCodec({ name, inner, fields, schema }: AnyCodec): CodecShape {
  if (fields !== undefined) return { name: 'fields', parts: fields.map(shapeOfCodec) };
  if (inner !== undefined) return { name, parts: [shapeOfCodec(inner)] };
  return name === 'json' ? { name, json: shapeOfJson(SchemaShape.of(schema), placesMax, depthMax) } : { name };
}

/** How what `stored` wrote fails to fit `wanted`, if it does. Only a key's required fields may not come and go. */
export function codecChange(stored: CodecShape, wanted: CodecShape, isKey: boolean): string | undefined {
  if (stored.name !== wanted.name) return `its codec was ${stored.name}, and is now ${wanted.name}`;
  if (stored.json && wanted.json) return jsonChange(stored.json, wanted.json, isKey, '');
  const changes = stored.parts?.map((part, at) => wanted.parts?.[at] && codecChange(part, wanted.parts[at], isKey));
  return changes?.find(Boolean);
}

/** Rows keep a field that the schema has dropped, so it is remembered. */
export function mergeCodecs(stored: CodecShape | undefined, wanted: CodecShape): CodecShape {
  if (stored?.json && wanted.json) return { ...wanted, json: mergeJson(stored.json, wanted.json) };
  if (wanted.parts === undefined) return wanted;
  return { ...wanted, parts: wanted.parts.map((part, at) => mergeCodecs(stored?.parts?.[at], part)) };
}

function shapeOfJson(schema: SchemaShape, places: number, depth: number): JsonShape {
  const types = [...schema.types()].sort();
  const names = types.includes('object') ? [...schema.fieldNames(), '*'] : [];
  const items = types.includes('array') ? Math.max(schema.tupleLength(), 1) : 0;
  const share = places / (names.length + items);
  if (names.length + items === 0 || share < 1 || depth === 0) return { types };
  const below = (part: SchemaShape, isRequired: boolean): JsonShape => ({
    ...shapeOfJson(part, share, depth - 1),
    ...(isRequired && { isRequired }),
  });
  const within = [
    ...names.map((name) => [`.${name}`, below(schema.field(name), schema.requires(name))]),
    ...Array.from({ length: items }, (_, at) => [`[${at}]`, below(schema.item(at), schema.tupleLength() > 0)]),
  ];
  return { types, within: Object.fromEntries(within) };
}

function jsonChange(stored: JsonShape, wanted: JsonShape, isKey: boolean, path: string): string | undefined {
  const fits = (type: string): boolean =>
    [type, type === 'integer' && 'number'].some((it) => it && wanted.types.includes(it));
  if (wanted.types.length > 0 && !stored.types.every(fits)) {
    return `${path.replace(/^\./, '') || 'it'} was ${stored.types.join(' or ')}, and is now ${wanted.types.join(' or ')}`;
  }
  if (stored.within === undefined || wanted.within === undefined) return undefined;
  for (const step of Object.keys({ ...stored.within, ...wanted.within })) {
    const [before, after] = [stored.within[step], wanted.within[step]];
    const change = before && after && jsonChange(before, after, isKey, path + step);
    if (change) return change;
    if (isKey && ((after?.isRequired && !before?.isRequired) || (before?.isRequired && !after))) {
      return `${(path + step).replace(/^\./, '')} is ${after ? 'newly required' : 'gone'}`;
    }
  }
  return undefined;
}

function mergeJson(stored: JsonShape | undefined, wanted: JsonShape): JsonShape {
  if (stored === undefined) return wanted;
  if (wanted.types.length === 0) return stored;
  if (wanted.within === undefined) return wanted;
  const merged = Object.entries(wanted.within).map(([step, part]) => [step, mergeJson(stored.within?.[step], part)]);
  return { ...wanted, within: { ...stored.within, ...Object.fromEntries(merged) } };
}

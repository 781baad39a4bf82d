import { DataError } from '../errors.ts';
import { limits } from '../limits.ts';
import { isPlainObject, tooDeep } from './json-data.ts';
import type { SchemaShape } from './schema-shape.ts';

export const beyondSafeRange = 'is beyond 2^53, where a number loses digits';

/** Turns `parseJson`'s bigints into numbers where the schema asks for a `Number`, or where no digit would change. */
export function withoutBigints(json: unknown, root: SchemaShape, path: (string | number)[] = []): unknown {
  if (typeof json === 'bigint') return toNumber(json, root, path);
  if (!Array.isArray(json) && !isPlainObject(json)) return json;
  if (path.length >= limits.nestingDepthMax) throw tooDeep(path.map(String));
  const convert = (member: unknown, step: string | number) => {
    path.push(step);
    const converted = withoutBigints(member, root, path);
    path.pop();
    return converted;
  };
  if (Array.isArray(json)) return json.map(convert);
  return Object.fromEntries(Object.entries(json).map(([name, member]) => [name, convert(member, name)]));
}

function toNumber(integer: bigint, root: SchemaShape, path: readonly (string | number)[]): number {
  const number = Number(integer);
  if (String(number) === String(integer)) return number;
  const shape = path.reduce(
    (at: SchemaShape, step) => (typeof step === 'number' ? at.item(step) : at.field(step)),
    root,
  );
  if (shape.types().has('number')) return number;
  throw new DataError(
    `${beyondSafeRange}; send it as a string, or declare it a Type.Number() to round it`,
    path.map(String),
  );
}

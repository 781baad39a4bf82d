import type { AnyCodec } from './codec.ts';

export type Copy = (value: unknown) => unknown;

/** How to give a second observer its own value. Only a custom codec knows how to copy its classes. */
export function copierFor(codec: AnyCodec | undefined): Copy {
  if (!isCustom(codec)) return copyData;
  return (value) => (value === null || value === undefined ? value : codec.restore(codec.encode(value)));
}

/** As `copierFor`, but what a new value has taken over from its owner's old one needs no copy. */
export function adopterFor(codec: AnyCodec): (value: unknown, own: unknown) => unknown {
  const copy = copierFor(codec);
  return copy === copyData ? adoptData : (value, own) => (value === own ? value : copy(value));
}

export function isCustom(codec: AnyCodec | undefined): codec is AnyCodec {
  return codec !== undefined && (codec.name === 'custom' || isCustom(codec.inner));
}

function adoptData(value: unknown, own: unknown): unknown {
  if (value === own || typeof value !== 'object' || value === null) return value;
  if (typeof own !== 'object' || own === null) return copyData(value);
  const parts = own as Record<string, unknown>;
  if (Array.isArray(value)) return value.map((item, at) => adoptData(item, parts[at]));
  if (Object.getPrototypeOf(value) !== Object.prototype) return copyData(value);
  const copy: Record<string, unknown> = { ...value };
  for (const field in copy) if (typeof copy[field] === 'object') copy[field] = adoptData(copy[field], parts[field]);
  return copy;
}

/** Several times faster than `structuredClone` on small records. Instances of users' classes are shared. */
export function copyData(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyData);
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) {
    const copy: Record<string, unknown> = prototype ? { ...value } : Object.assign(Object.create(null), value);
    for (const field in copy) if (typeof copy[field] === 'object') copy[field] = copyData(copy[field]);
    return copy;
  }
  if (value instanceof Uint8Array) return Uint8Array.prototype.slice.call(value);
  return value instanceof Date || value instanceof Map || value instanceof Set ? structuredClone(value) : value;
}

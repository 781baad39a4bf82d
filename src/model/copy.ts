import type { AnyCodec } from './codec.ts';

export type Copy = (value: unknown) => unknown;

/** How to give a second observer its own value. Only a custom codec knows how to copy its classes. */
export function copierFor(codec: AnyCodec | undefined): Copy {
  if (codec?.name !== 'custom') return copyData;
  return (value) => (value === null || value === undefined ? value : codec.restore(codec.encode(value)));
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

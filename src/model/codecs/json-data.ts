import { DataError } from '../errors.ts';
import { limits } from '../limits.ts';

export type JsonObject = Record<string, unknown>;

/**
 * Whether JSON carries a value unchanged, with no number past `magnitudeMax`. A field that is undefined counts
 * as absent, as an optional one does in TypeScript. The depth limit also ends a cycle.
 */
export function isJsonData(value: unknown, magnitudeMax: number, depth = 0): boolean {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'number') return Math.abs(value) <= magnitudeMax;
  if (typeof value !== 'object' || depth >= limits.nestingDepthMax) return false;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) if (!isJsonData(value[at], magnitudeMax, depth + 1)) return false;
    return true;
  }
  if (!isPlainObject(value)) return false;
  for (const name in value) {
    const member = value[name];
    if (member !== undefined && !isJsonData(member, magnitudeMax, depth + 1)) return false;
  }
  return true;
}

export function checkJsonData(value: unknown): void {
  if (!isJsonData(value, Number.MAX_VALUE)) throw faultIn(value, []);
}

/** The second test admits the plain objects of another realm. */
export function isPlainObject(value: unknown): value is JsonObject {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function tooDeep(path: readonly string[]): DataError {
  return new DataError(`is nested more than ${limits.nestingDepthMax} levels deep`, path.slice(0, 1));
}

function faultIn(value: unknown, path: string[]): DataError {
  if (!Array.isArray(value) && !isPlainObject(value)) {
    return new DataError(`is ${describe(value)}, which JSON cannot hold`, path);
  }
  if (path.length >= limits.nestingDepthMax) return tooDeep(path);
  const members = Array.isArray(value) ? value.entries() : Object.entries(value).filter(([, it]) => it !== undefined);
  for (const [name, member] of members) {
    if (!isJsonData(member, Number.MAX_VALUE, path.length + 1)) return faultIn(member, [...path, String(name)]);
  }
  return new DataError('inherits a field that JSON cannot hold', path);
}

function describe(value: unknown): string {
  if (typeof value === 'number' || value === undefined) return String(value);
  return typeof value === 'object' ? `an instance of ${value?.constructor?.name}` : `a ${typeof value}`;
}

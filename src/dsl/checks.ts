import type { AnyCodec } from '../model/codec.ts';
import { type Duration, durationMs } from '../model/duration.ts';
import { limits } from '../model/limits.ts';
import { invalidApp } from '../plan/names.ts';

// Apps also run without a type check, so the builder repeats what the types demand.

export function checkCallback<F>(callback: unknown, where: string): F {
  if (typeof callback !== 'function') throw invalidApp(`${where} needs a function, and got ${typeof callback}`);
  if (/^Async/.test(callback.constructor.name)) {
    throw invalidApp(`the callback of ${where} is async; callbacks run inside a commit, so it must return its result`);
  }
  return callback as F;
}

export function checkCodec(codec: unknown, part: 'key' | 'value', where: string, option: string = part): AnyCodec {
  if (typeof codec === 'object' && codec !== null && 'restore' in codec) return codec as AnyCodec;
  const cause = codec === undefined ? `has no ${part} codec` : `has a ${part} that is no codec`;
  const example = part === 'key' ? 'codec.string()' : 'codec.json()';
  throw invalidApp(`${where} ${cause}; pass one such as { ${option}: ${example} }, or a default to topology()`);
}

/** A misspelt option would otherwise be ignored in silence. */
export function checkOptions<O extends object>(options: O | undefined, allowed: readonly string[], where: string): O {
  if (options === undefined) return {} as O;
  if (typeof options !== 'object' || options === null) {
    throw invalidApp(`${where} takes its options as an object, such as { ${allowed[0]}: ... }`);
  }
  const unknown = Object.keys(options).find((option) => !allowed.includes(option));
  if (unknown === undefined) return options;
  throw invalidApp(`${where} has no option ${JSON.stringify(unknown)}; its options are ${allowed.join(', ')}`);
}

export function checkChoice<T>(value: T | undefined, choices: readonly T[], what: string): T | undefined {
  if (value === undefined || choices.includes(value)) return value;
  throw invalidApp(`${what} is ${JSON.stringify(value)}; use ${choices.map((c) => JSON.stringify(c)).join(' or ')}`);
}

export function checkCount(count: number | undefined, what: string, least = 1): number | undefined {
  if (count === undefined || (Number.isInteger(count) && count >= least)) return count;
  throw invalidApp(`${what} is ${JSON.stringify(count)}; give a whole number from ${least} up`);
}

export function checkSpan(duration: Duration | undefined, what: string): number {
  if (duration === undefined) throw invalidApp(`${what} is missing; give a duration, such as '5m'`);
  const ms = durationMs(duration, what, 'INVALID_APP');
  if (ms <= limits.spanMsMax) return ms;
  throw invalidApp(`${what} is ${JSON.stringify(duration)}; it may be at most a hundred years`);
}

export function checkPositiveSpan(duration: Duration | undefined, what: string): number {
  const ms = checkSpan(duration, what);
  if (ms > 0) return ms;
  throw invalidApp(`${what} is ${JSON.stringify(duration)}; it must be at least 1ms`);
}

export function checkIdleClose(idleClose: Duration | undefined, where: string): number | undefined {
  return idleClose === undefined ? undefined : checkPositiveSpan(idleClose, `idleClose of ${where}`);
}

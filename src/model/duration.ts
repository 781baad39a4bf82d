import { type ErrorCode, StillwellError } from './errors.ts';

const unitsMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;
type Unit = keyof typeof unitsMs;

/** Milliseconds, or text such as `'250ms'`, `'30s'`, `'5m'`, `'1h'` or `'7d'`. */
export type Duration = number | `${number}${Unit}`;

/** `name` and `code` say whose duration it is when it is refused. */
export function durationMs(duration: number | string, name: string, code: ErrorCode): number {
  const [, amount, unit = 'ms'] = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)?$/.exec(String(duration)) ?? [];
  const ms = Math.round(Number(amount) * unitsMs[unit as Unit]);
  if (Number.isSafeInteger(ms)) return ms;
  throw new StillwellError(
    code,
    `${name} is ${JSON.stringify(duration)}, which is no duration; give milliseconds, or text such as 250ms, 30s, 5m, 1h or 7d`,
  );
}

/** In the largest unit that divides it. */
export function durationText(ms: number): string {
  const [unit, size] = Object.entries(unitsMs).findLast(([, size]) => size <= ms && ms % size === 0) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}

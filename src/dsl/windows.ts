import type { Duration } from '../model/duration.ts';
import { limits } from '../model/limits.ts';
import { invalidApp } from '../plan/names.ts';
import type { Windows as WindowsPlan } from '../plan/nodes.ts';
import type { WindowShape } from '../plan/stores.ts';
import { checkIdleClose, checkOptions, checkPositiveSpan, checkSpan } from './checks.ts';

export interface IdleCloseOption {
  /** Each time that the input has been quiet for this long, stream time moves on by as much. */
  readonly idleClose?: Duration;
}

export interface WindowOptions extends IdleCloseOption {
  /** How long after its end a window still takes records. The default is 0. */
  readonly grace?: Duration;
}

const plan = Symbol('plan');

/** Make them with `windows`. */
export interface Windows<Kind extends 'window' | 'session' = 'window' | 'session'> {
  readonly kind: Kind;
  readonly [plan]: WindowsPlan;
}

/** Windows outlast their close by this much, unless `retention` says otherwise. */
const keptMsDefault = 86_400_000;

export const windows = {
  /** Back to back, from the epoch. */
  tumbling(options: WindowOptions & { readonly size: Duration }): Windows<'window'> {
    const { size: sizeMs, ...shared } = read(options, ['size'], 'windows.tumbling()');
    return { kind: 'window', [plan]: { kind: 'hopping', sizeMs, advanceMs: sizeMs, ...shared } };
  },

  /** One starts every `advance`, so they overlap. */
  hopping(options: WindowOptions & { readonly size: Duration; readonly advance: Duration }): Windows<'window'> {
    const { size: sizeMs, advance: advanceMs, ...shared } = read(options, ['size', 'advance'], 'windows.hopping()');
    if (advanceMs > sizeMs)
      throw invalidApp(
        'advance of windows.hopping() is above its size, which would leave gaps; lower it, or raise the size',
      );
    if (sizeMs / advanceMs > limits.windowsPerRecordMax) {
      throw invalidApp(
        `windows.hopping() would put a record in over ${limits.windowsPerRecordMax} windows; raise its advance`,
      );
    }
    return { kind: 'window', [plan]: { kind: 'hopping', sizeMs, advanceMs, ...shared } };
  },

  /** One for each distinct set of a key's records that lie at most `size` apart. */
  sliding(options: WindowOptions & { readonly size: Duration }): Windows<'window'> {
    const { size: sizeMs, ...shared } = read(options, ['size'], 'windows.sliding()');
    return { kind: 'window', [plan]: { kind: 'sliding', sizeMs, ...shared } };
  },

  /** A key's records, until there is a pause longer than `gap`. */
  session(options: WindowOptions & { readonly gap: Duration }): Windows<'session'> {
    const { gap: gapMs, ...shared } = read(options, ['gap'], 'windows.session()');
    return { kind: 'session', [plan]: { kind: 'session', gapMs, ...shared } };
  },
} as const;

function read<Span extends string>(
  options: WindowOptions & Record<Span, Duration>,
  spans: readonly Span[],
  where: string,
): Record<Span, number> & Pick<WindowsPlan, 'graceMs' | 'idleCloseMs'> {
  const given = checkOptions(options, [...spans, 'grace', 'idleClose'], where);
  const lengths = Object.fromEntries(
    spans.map((span) => [span, checkPositiveSpan(given[span], `${span} of ${where}`)]),
  );
  const graceMs = checkSpan(given.grace ?? 0, `grace of ${where}`);
  return { ...(lengths as Record<Span, number>), graceMs, idleCloseMs: checkIdleClose(given.idleClose, where) };
}

export function planOfWindows(given: Windows): WindowsPlan {
  if (given?.[plan] !== undefined) return given[plan];
  throw invalidApp("windowedBy() needs windows, such as windows.tumbling({ size: '5m' })");
}

export function shapeOf(
  windows: WindowsPlan,
  clock: string,
  retention: Duration | undefined,
  where: string,
): WindowShape {
  const { graceMs } = windows;
  const [sizeMs, gapMs] = windows.kind === 'session' ? [undefined, windows.gapMs] : [windows.sizeMs, 0];
  const openMs = (sizeMs ?? gapMs) + graceMs;
  const retentionMs = retention === undefined ? openMs + keptMsDefault : checkSpan(retention, `retention of ${where}`);
  if (retentionMs < openMs) {
    const sum = `${sizeMs === undefined ? 'gap' : 'size'} plus grace`;
    throw invalidApp(`retention of ${where} is below ${sum}, so open windows would expire; give at least ${openMs}ms`);
  }
  // Sliding and session windows include their end.
  return { sizeMs, closesAfterMs: gapMs + graceMs + (windows.kind === 'hopping' ? 0 : 1), retentionMs, clock };
}

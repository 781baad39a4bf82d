import { headersCodec } from '../model/codecs/internal.ts';
import type { Duration } from '../model/duration.ts';
import { nearestRowsOf } from '../plan/graph.ts';
import { invalidApp } from '../plan/names.ts';
import { internalStore } from '../plan/stores.ts';
import { checkIdleClose, checkOptions, checkSpan } from './checks.ts';
import type { Flow, GivenCodecs } from './flow.ts';
import { stateName } from './stores.ts';
import { checkKnowsOldRows } from './table-joins.ts';

interface GivenSuppress extends GivenCodecs {
  readonly name?: string;
  readonly for?: Duration;
  readonly idleClose?: Duration;
}

export function suppress(from: Flow, options: object | undefined): Flow {
  const where = 'suppress()';
  const given: GivenSuppress = checkOptions(options, ['name', 'for', 'idleClose', 'value'], where);
  const { name: store, kind, windows } = nearestRowsOf(from.node);
  if (kind === 'versioned')
    throw invalidApp(`${where} would lose the versions of table ${store}; remove it, or the history`);
  const name = stateName(given.name ?? `${store}-suppressed`, where);
  const value = from.codec('value', given, where);
  const stores = [internalStore(name, value, value, headersCodec)] as const;
  const idleCloseMs = checkIdleClose(given.idleClose, where);
  const shared = { kind: 'suppress', stores, value, idleCloseMs } as const;
  if (given.for !== undefined) {
    checkKnowsOldRows(from, where);
    return from.to({
      ...shared,
      clock: name,
      isFinal: false,
      delayMs: checkSpan(given.for, `for of ${where}`),
      isTimed: true,
    });
  }
  if (windows === undefined)
    throw invalidApp(`${where} has no windows to wait for; call windowedBy() first, or pass { for: '30s' }`);
  if (idleCloseMs !== undefined)
    throw invalidApp(`${where} closes when its windows do; give idleClose to those instead`);
  // Kafka Streams releases a session one millisecond before it closes.
  const delayMs = windows.closesAfterMs - (windows.sizeMs === undefined ? 1 : 0);
  return from.to({ ...shared, clock: windows.clock, isFinal: true, delayMs });
}

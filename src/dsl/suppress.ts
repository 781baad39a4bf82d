import { headersCodec } from '../model/codecs/internal.ts';
import type { Duration } from '../model/duration.ts';
import { nearestRowsOf, versionedStoreOf } from '../plan/graph.ts';
import { invalidApp } from '../plan/names.ts';
import type { Node } from '../plan/nodes.ts';
import { internalStore, type WindowShape } from '../plan/stores.ts';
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
  const { name: store, windows } = nearestRowsOf(from.node);
  if (versionedStoreOf(from.node))
    throw invalidApp(`${where} would lose the versions of table ${store}; remove it, or the history`);
  const name = stateName(given.name ?? `${store}-suppressed`, where);
  const value = from.codec('value', given, where);
  const stores = [internalStore(name, value, value, headersCodec)] as const;
  const idleCloseMs = checkIdleClose(given.idleClose, where);
  const shared = { kind: 'suppress', stores, value, idleCloseMs } as const;
  if (given.for !== undefined) {
    checkKnowsOldRows(from, where);
    const waits = [{ clock: name, delayMs: checkSpan(given.for, `for of ${where}`) }];
    return from.to({ ...shared, waits, isFinal: false, isTimed: true });
  }
  if (windows === undefined)
    throw invalidApp(`${where} has no windows to wait for; call windowedBy() first, or pass { for: '30s' }`);
  if (idleCloseMs !== undefined)
    throw invalidApp(`${where} closes when its windows do; give idleClose to those instead`);
  const waits = [...new Set(windowsBehind(from.node))].map(({ clock, closesAfterMs, sizeMs }) => ({
    clock,
    // Kafka Streams releases a session one millisecond before it closes.
    delayMs: closesAfterMs - (sizeMs === undefined ? 1 : 0),
  }));
  return from.to({ ...shared, waits, isFinal: true });
}

/** The windows that must all have closed for a table's row to be final. */
function windowsBehind(table: Node): WindowShape[] {
  if (table.kind === 'window-aggregate') return [table.stores[0].windows as WindowShape];
  const isPrompt = ['table-filter', 'table-filter-not', 'table-map-values', 'table-join'].includes(table.kind);
  if (isPrompt || (table.kind === 'suppress' && table.isFinal)) return table.parents.flatMap(windowsBehind);
  const cause = 'suppress() is given a row that can change after its window has closed';
  throw invalidApp(`${cause}; call it before any suppress({ for }), and before any join with a table without windows`);
}

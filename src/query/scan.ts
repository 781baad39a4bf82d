import { indexFor, scanRange } from '../engine/indexes/scan-range.ts';
import type { StoreKey } from '../model/codec.ts';
import { timeAt, timeKey, timeKeyBytes } from '../model/key-layout.ts';
import type { Payload } from '../model/payload.ts';
import type { Windowed } from '../model/window.ts';
import type { StorePlan } from '../plan/plan.ts';
import { type IndexSpec, indexRegister } from '../plan/stores.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { splitEntry } from '../state/index-layout.ts';
import type { Page, ReadOptions, ScanRange } from './answers.ts';
import { formatCursor, parseCursor } from './cursor.ts';
import { checkBounds, checkLimit, notFor } from './fitness.ts';
import { type Mark, type Merged, type MergedRow, mergePages } from './merge-pages.ts';
import type { Run } from './questions.ts';
import { placeOf, type ReadTerms, termsOf } from './read-terms.ts';
import type { Router } from './router.ts';

/** One page in one order over all partitions. If one of them cannot answer, the scan fails. */
export async function scan(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  asked: ScanRange,
  options: ReadOptions,
): Promise<Page> {
  const limit = checkLimit(asked.limit);
  const timed = (['since', 'until'] as const).find((name) => asked[name] !== undefined);
  if (timed !== undefined && store.windows === undefined) throw notFor(store, timed);
  const starts = timed && checkBounds(asked);
  const index = indexFor(store, asked);
  const range = scanRange(store, asked, index);
  const register = index && indexRegister(store, index);
  const scope = `${register ?? store.name} ${range.reverse}`;
  const past = asked.cursor === undefined ? undefined : markOf(parseCursor(scope, asked.cursor));
  const given = await termsOf(runtime, store, options);
  // One copy has all of a global table.
  const partitions = store.kind === 'global' ? 1 : runtime.env.layout.storePartitions(store);
  const read = (terms: ReadTerms): Promise<Merged> =>
    mergePages({ partitions, range, past, limit }, async (partition, page) => {
      const question = {
        kind: 'range',
        ...placeOf(store, partition, terms),
        ...page,
        starts,
        index: register,
      } as const;
      const answer = await router.ask(store, question, terms);
      return { ...(answer.runs[0] as Run), stale: answer.stale };
    });
  const page = await read(given);
  // This is a lookup by another field, and a stale copy's miss proves nothing.
  const isUnproven = page.stale && page.rows.length === 0 && asked.eq !== undefined && past === undefined;
  const { rows, next, stale } = isUnproven ? await read({ ...given, fresh: true }) : page;
  return {
    rows: rows.map((row) => rowOf(store, index, row)),
    next: next ? formatCursor(scope, timeKey(next.partition) + next.key) : null,
    stale,
  };
}

function markOf(cursor: StoreKey): Mark {
  return { partition: timeAt(cursor, 0), key: cursor.slice(timeKeyBytes) };
}

function rowOf(store: StorePlan, index: IndexSpec | undefined, { row, partition }: MergedRow): Page['rows'][number] {
  const [found, value, timestamp, closed] = row;
  const [indexKey, rowKey] = index === undefined ? ['', found] : splitEntry(found);
  const key = store.rowKey.order.decode(rowKey);
  return {
    ...(closed === undefined ? { key } : { ...(key as Windowed), closed }),
    value: store.value.restore(value as Payload),
    timestamp,
    ...(store.isScattered && { partition }),
    ...(index && { indexKey: index.key.order.decode(indexKey) }),
  };
}

import type { StoreKey } from '../model/codec.ts';
import { messageOf, StillwellError } from '../model/errors.ts';
import { timeAt, timeKey, timeKeyBytes } from '../model/key-layout.ts';
import type { Payload } from '../model/payload.ts';
import type { Windowed } from '../model/window.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { rangeOfKeys } from '../state/key-range.ts';
import type { KeyRange } from '../state/row-source.ts';
import type { Page, ReadOptions, ScannedRow, ScanRange } from './answers.ts';
import { formatCursor, parseCursor } from './cursor.ts';
import { checkBounds, checkLimit, notFor } from './fitness.ts';
import { type Mark, type MergedRow, mergePages } from './merge-pages.ts';
import type { Run } from './questions.ts';
import { placeOf, termsOf } from './read-terms.ts';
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
  const range = rangeOf(store, asked);
  const scope = `${store.name} ${range.reverse}`;
  const past = asked.cursor === undefined ? undefined : markOf(parseCursor(scope, asked.cursor));
  const terms = await termsOf(runtime, store, options);
  // One copy has all of a global table.
  const partitions = store.kind === 'global' ? 1 : runtime.env.layout.storePartitions(store);
  const { rows, next, stale } = await mergePages({ partitions, range, past, limit }, async (partition, page) => {
    const question = { kind: 'range', ...placeOf(store, partition, terms), ...page, starts } as const;
    const answer = await router.ask(store, question, terms);
    return { ...(answer.runs[0] as Run), stale: answer.stale };
  });
  return {
    rows: rows.map((row) => rowOf(store, row)),
    next: next ? formatCursor(scope, timeKey(next.partition) + next.key) : null,
    stale,
  };
}

function markOf(cursor: StoreKey): Mark {
  return { partition: timeAt(cursor, 0), key: cursor.slice(timeKeyBytes) };
}

function rowOf(store: StorePlan, { row: [storeKey, value, timestamp, closed], partition }: MergedRow): ScannedRow {
  const key = store.rowKey.order.decode(storeKey);
  return {
    ...(closed === undefined ? { key } : { ...(key as Windowed), closed }),
    value: store.value.restore(value as Payload),
    timestamp,
    ...(store.isScattered && { partition }),
  };
}

export function rangeOf({ key, windows }: StorePlan, { from, to, prefix, reverse }: ScanRange): KeyRange {
  const within = (bounds: ScanRange): KeyRange => rangeOfKeys(key, bounds, windows !== undefined);
  // One by one, so that the error can name it.
  for (const [name, bound] of Object.entries({ prefix, from, to })) {
    try {
      within({ [name]: bound });
    } catch (cause) {
      const message = `${name} cannot bound a scan of this store: ${messageOf(cause)}`;
      throw new StillwellError('BAD_REQUEST', message, { cause });
    }
  }
  return within({ from, to, prefix, reverse });
}

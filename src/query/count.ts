import type { StorePlan } from '../plan/plan.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { ReadOptions } from './answers.ts';
import { placeOf, termsOf } from './read-terms.ts';
import type { Router } from './router.ts';

export interface RowCount {
  readonly count: number;
  readonly stale: boolean;
}

/** How many rows a scan of the whole store would give. If one partition cannot answer, it fails. */
export async function countRows(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  options: ReadOptions,
): Promise<RowCount> {
  const terms = await termsOf(runtime, store, options);
  // One copy has all of a global table.
  const length = store.kind === 'global' ? 1 : runtime.env.layout.storePartitions(store);
  const answers = await Promise.all(
    Array.from({ length }, (_, at) => router.ask(store, { kind: 'count', ...placeOf(store, at, terms) }, terms)),
  );
  return {
    count: answers.reduce((sum, { count }) => sum + (count as number), 0),
    stale: answers.some(({ stale }) => stale),
  };
}

import { rowsRegister } from '../plan/stores.ts';
import type { RowSource } from '../state/row-source.ts';
import type { Context } from './context.ts';
import { StoreIndex } from './indexes/store-index.ts';

/** Sets up what follows a store's rows whichever operator writes them: its indexes, and its count. */
export function trackStores(context: Context): void {
  const { checkpoint, committed } = context.setup;
  for (const [store, open] of context.stores) {
    if (store.kind === 'internal') continue;
    open.rowCount = checkpoint.registers.get(rowsRegister(store.name)) ?? count(committed.get(store.name) as RowSource);
    for (const index of store.indexes ?? []) context.backgroundChores.push(new StoreIndex(store, index, context));
  }
}

/** A store without a count is empty, unless the app has run without it for a while. */
function count(rows: RowSource): number {
  let total = 0;
  for (const _ of rows.range({ from: '', below: null, reverse: false })) total++;
  return total;
}

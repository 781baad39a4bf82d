import { type TProperties, Type } from 'typebox';
import type { StorePlan } from '../plan/plan.ts';
import type { StoreRow } from '../query/answers.ts';
import { epochMs, storeTypes } from './schemas/types.ts';

/** How one kind of store shows a row. The schema and the rendering sit together so that they change together. */
interface StoreView {
  /** The fields that follow `key`. */
  fields(store: StorePlan): TProperties;
  /** A new object, which the caller may add to. */
  render(store: StorePlan, row: StoreRow): Record<string, unknown>;
}

const keyValue: StoreView = {
  fields: (store) => ({ value: storeTypes(store).value, timestamp: epochMs }),
  render: (store, row) => ({
    key: store.key.toJson(row.key),
    value: store.value.toJson(row.value),
    timestamp: row.timestamp,
  }),
};

export const storeViews: Readonly<Record<StorePlan['kind'], StoreView>> = {
  'key-value': keyValue,
  versioned: keyValue,
  global: keyValue,
  window: keyValue,
  session: keyValue,
  internal: keyValue,
};

export function rowSchema(store: StorePlan, more: TProperties = {}) {
  return Type.Object({ key: storeTypes(store).key, ...storeViews[store.kind].fields(store), ...more });
}

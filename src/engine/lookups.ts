import { copierFor } from '../model/copy.ts';
import { storeKeyOf } from '../model/store-key.ts';
import { rowsOf } from '../plan/graph.ts';
import type { Node } from '../plan/nodes.ts';
import type { StoreSpec } from '../plan/stores.ts';
import type { RowSource } from '../state/row-source.ts';
import type { Context } from './context.ts';
import type { Lookup } from './operator.ts';
import { suppressedLookup } from './operators/suppress.ts';
import { joinedLookup } from './operators/table-join.ts';
import { rowMapperOf } from './operators/table-step.ts';
import { expiringRowsOf } from './rows/expiring-rows.ts';
import { versionedRowsOf } from './rows/versioned-rows.ts';

/** Reads a table from its store or, if it has none, computes the row from those that it derives from. */
export function lookupOf(table: Node, context: Context): Lookup {
  const spec = rowsOf(table);
  if (spec !== undefined) return storeLookup(spec, context);
  const [parent, other] = table.parents.map((node) => lookupOf(node, context)) as [Lookup, Lookup];
  switch (table.kind) {
    case 'table-join':
      return joinedLookup(table, parent, other);
    case 'suppress':
      return suppressedLookup(table, context, parent);
    case 'table-filter':
    case 'table-filter-not':
    case 'table-map-values': {
      const map = rowMapperOf(table);
      return (key, asOf) => {
        const row = parent(key, asOf);
        const value = row ? map(row.value, key) : null;
        return row && value !== null ? { value, timestamp: row.timestamp } : undefined;
      };
    }
    default:
      return parent;
  }
}

export function globalLookup(spec: StoreSpec, context: Context): Lookup {
  const rows = context.setup.committed.get(spec.name) as RowSource;
  return (key) => {
    const row = rows.get(storeKeyOf(spec.key, key));
    return row?.value == null ? undefined : { value: spec.value.restore(row.value), timestamp: row.timestamp };
  };
}

function storeLookup(spec: StoreSpec, context: Context): Lookup {
  if (spec.kind === 'versioned') {
    const versions = versionedRowsOf(context, spec);
    return (key, asOf) => versions.get(key, asOf);
  }
  const store = context.store(spec);
  const expiring = spec.expiry && expiringRowsOf(context, spec);
  const copy = copierFor(spec.value);
  return (key, asOf) => {
    const cell = store.cell(storeKeyOf(spec.rowKey, key));
    // Tables meet a row until its tombstone has reached them, or their old results could not be taken back.
    if (cell.value === null || (asOf !== undefined && expiring?.hasExpired(cell.key, asOf))) return undefined;
    return { value: copy(cell.value), timestamp: cell.timestamp };
  };
}

import { copierFor } from '../../model/copy.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { Node } from '../../plan/nodes.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import type { Cell } from '../../state/open-store.ts';
import type { Context } from '../context.ts';
import type { Emit } from '../operator.ts';
import { expiringRowsOf } from './expiring-rows.ts';
import { windowRowsOf } from './window-rows.ts';

/** A table's rows as the operator that owns them sees them, whatever keeps them in bounds. */
export interface TableRows {
  /** The row that an update at `timestamp` would replace. */
  cell(key: unknown, timestamp: number): Cell<unknown>;
  write(cell: Cell<unknown>, key: unknown, value: unknown, timestamp: number): void;
}

/** `emit` takes the tombstones of rows that expire. */
export function tableRowsOf(node: Node, spec: StoreSpec, context: Context, emit: Emit): TableRows {
  if (spec.expiry) return expiringRowsOf(context, spec).ownedBy(node, emit);
  const store = context.store(spec);
  const rows = spec.windows ? windowRowsOf(context, spec) : store;
  return {
    cell: (key) => store.cell(storeKeyOf(spec.rowKey, key)),
    write: (cell, _key, value, timestamp) => rows.write(cell, value, timestamp),
  };
}

/** Stores each update on its way to `emit`, if the node has a store, and gives it the row that it replaces. */
export function materialised(node: Node, context: Context, emit: Emit, skipsIdleTombstones = false): Emit {
  const [spec] = node.stores ?? [];
  if (spec === undefined) return emit;
  const rows = tableRowsOf(node, spec, context, emit);
  const copy = copierToKeep(node, spec);
  return (key, value, timestamp) => {
    if (key === null) return;
    const cell = rows.cell(key, timestamp);
    const old = cell.value;
    if (skipsIdleTombstones && value === null && old === null) return;
    rows.write(cell, key, copy(value), timestamp);
    emit(key, value, timestamp, old);
  };
}

/** A value that a callback made may be an object that the app goes on changing. One just decoded is nobody else's. */
export function copierToKeep({ kind, parents }: Node, spec: StoreSpec): (value: unknown) => unknown {
  const isFresh = kind === 'table' && parents[0]?.parents.length === 0;
  return isFresh ? (value) => value : copierFor(spec.value);
}

import type { Fields } from '../../model/codecs/internal.ts';
import { copierFor } from '../../model/copy.ts';
import type { Adder, AggregateNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import type { Emit, Outlets } from '../operator.ts';
import { tableRowsOf } from '../rows/table-rows.ts';
import { type Folder, folderOf } from './folds.ts';

/** An aggregate carries the highest timestamp that has gone into it. */
export function aggregate(node: AggregateNode, context: Context, { emit, needsOld }: Outlets): Emit[] {
  const [spec] = node.stores;
  const rows = tableRowsOf(node, spec, context, emit);
  const copy = copierFor(spec.value);
  return node.folds.map((fold): Emit => {
    const folder = folderOf(fold, spec);
    const add = node.kind === 'aggregate' ? folder.add : changeAdder(folder);
    return (key, value, timestamp) => {
      if (key === null || value === null) return;
      const cell = rows.cell(key, timestamp);
      const old = needsOld ? copy(cell.value) : undefined;
      const latest = cell.value === null ? timestamp : Math.max(cell.timestamp, timestamp);
      const total = add(cell.value, value, key);
      rows.write(cell, key, total, latest);
      emit(key, total, latest, old);
    };
  });
}

function changeAdder({ add, subtract }: Folder): Adder {
  return (total, change, key) => {
    const [added, subtracted] = change as Fields;
    const rest = subtracted === null || total === null ? total : subtract(total, subtracted, key);
    return added === null ? rest : add(rest, added, key);
  };
}

import { copierFor } from '../../model/copy.ts';
import type { TableNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import type { Emit, Outlets } from '../operator.ts';
import { copierToKeep, materialised } from '../rows/table-rows.ts';
import { versionedRowsOf } from '../rows/versioned-rows.ts';
import { lateCounter } from '../time/late.ts';

/** The last arrival wins, unless the table is versioned. Then only its latest version updates the tables downstream. */
export function table(node: TableNode, context: Context, outlets: Outlets): Emit {
  const [spec] = node.stores;
  if (spec.kind !== 'versioned') return materialised(node, context, outlets.emit);
  const rows = versionedRowsOf(context, spec);
  rows.clock.follow(node);
  const [keep, copy] = [copierToKeep(node, spec), copierFor(spec.value)];
  const emitVersion = outlets.other(1);
  const countLate = lateCounter(context, spec);
  return (key, value, timestamp) => {
    if (key === null) return;
    const written = rows.write(key, keep(value), timestamp);
    if (written.kind === 'too-old') return countLate();
    emitVersion(key, value, timestamp);
    // The old value lives on in the history.
    if (written.kind === 'latest')
      outlets.emit(key, value, timestamp, outlets.needsOld ? copy(written.old) : undefined);
  };
}

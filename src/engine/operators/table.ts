import { storeKeyOf } from '../../model/store-key.ts';
import type { TableNode } from '../../plan/nodes.ts';
import type { Context, Emit } from '../operator.ts';

/** The last arrival wins, whatever its timestamp. */
export function table({ stores: [spec] }: TableNode, context: Context, emit: Emit): Emit {
  const store = context.store(spec);
  return (key, value, timestamp) => {
    if (key === null) return;
    store.write(store.cell(storeKeyOf(spec.key, key)), value, timestamp);
    emit(key, value, timestamp);
  };
}

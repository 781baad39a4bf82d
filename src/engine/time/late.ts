import { lateRegister, type StoreSpec } from '../../plan/stores.ts';
import type { Context } from '../context.ts';

/** Counts a record that came too late for a store: for good in a register, and once for the log. */
export function lateCounter({ registers, tally }: Context, { name }: StoreSpec): () => void {
  const count = registers.get(lateRegister(name), 0);
  return () => {
    count.value++;
    tally.late++;
    tally.lateStore ??= name;
  };
}

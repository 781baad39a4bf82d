import { adopterFor } from '../../model/copy.ts';
import type { Adder, Fold } from '../../plan/nodes.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import { callbackError, settled } from '../operator.ts';
import { withOwnKeyLast } from './own-key.ts';

/** Every kind of fold as the same three functions, whose aggregate is null at first. */
export interface Folder {
  readonly add: Adder;
  readonly subtract: Adder;
  /** Takes another session's aggregate in. */
  readonly merge: Adder;
}

const counter: Folder = {
  add: (count) => ((count as number | null) ?? 0) + 1,
  subtract: (count) => (count as number) - 1,
  merge: (count, other) => ((count as number | null) ?? 0) + (other as number),
};

export function folderOf(fold: Fold, store: StoreSpec): Folder {
  if (fold.kind === 'count') return counter;
  const where = `${fold.kind}()`;
  const checked = (result: unknown): unknown => {
    if (result === undefined) throw callbackError(where, 'returned nothing; return the aggregate');
    return settled(result, where);
  };
  // A first value or a result may be an object that the app also gives to other keys.
  const adopt = adopterFor(store.value);
  const from = (given: Adder = () => undefined): Adder => {
    const step = withOwnKeyLast(given, store.key);
    const next: Adder = (total, value, key) => adopt(checked(step(total, value, key)), total);
    return fold.kind === 'reduce'
      ? (total, value, key) => (total === null ? adopt(value, null) : next(total, value, key))
      : (total, value, key) => next(total ?? adopt(checked(fold.initial()), null), value, key);
  };
  return {
    add: from(fold.add),
    subtract: from(fold.subtract),
    merge: from(fold.kind === 'reduce' ? fold.add : fold.merge),
  };
}

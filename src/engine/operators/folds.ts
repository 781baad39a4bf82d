import type { AnyCodec } from '../../model/codec.ts';
import { copierFor } from '../../model/copy.ts';
import type { Adder, Fold } from '../../plan/nodes.ts';
import { callbackError, settled } from '../operator.ts';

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

export function folderOf(fold: Fold, codec: AnyCodec): Folder {
  if (fold.kind === 'count') return counter;
  const where = `${fold.kind}()`;
  const checked = (result: unknown): unknown => {
    if (result === undefined) throw callbackError(where, 'returned nothing; return the aggregate');
    return settled(result, where);
  };
  // A first value may be an object that the app also gives to other keys.
  const copy = copierFor(codec);
  const from = (step: Adder | undefined): Adder =>
    fold.kind === 'reduce'
      ? (total, value, key) => (total === null ? copy(value) : checked(step?.(total, value, key)))
      : (total, value, key) => checked(step?.(total ?? copy(checked(fold.initial())), value, key));
  return {
    add: from(fold.add),
    subtract: from(fold.subtract),
    merge: from(fold.kind === 'reduce' ? fold.add : fold.merge),
  };
}

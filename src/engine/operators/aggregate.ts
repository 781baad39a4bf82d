import type { AnyCodec } from '../../model/codec.ts';
import { copierFor } from '../../model/copy.ts';
import { StillwellError } from '../../model/errors.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { Adder, AggregateNode, Fold } from '../../plan/nodes.ts';
import { type Context, type Emit, settled } from '../operator.ts';

/** An aggregate carries the highest timestamp that has gone into it. */
export function aggregate({ fold, stores: [spec] }: AggregateNode, context: Context, emit: Emit): Emit {
  const store = context.store(spec);
  const add = adderOf(fold, spec.value);
  return (key, value, timestamp) => {
    if (key === null || value === null) return;
    const cell = store.cell(storeKeyOf(spec.key, key));
    const latest = cell.value === null ? timestamp : Math.max(cell.timestamp, timestamp);
    store.write(cell, add(cell.value, value, key), latest);
    emit(key, cell.value, latest);
  };
}

/** Every fold as one function, whose aggregate is null at first. */
function adderOf(fold: Fold, codec: AnyCodec): Adder {
  // A first value may be an object that the app also gives to other keys.
  const copy = copierFor(codec);
  switch (fold.kind) {
    case 'count':
      return (count) => ((count as number | null) ?? 0) + 1;
    case 'reduce':
      return (total, value, key) => (total === null ? copy(value) : returned(fold.add(total, value, key), 'reduce()'));
    case 'aggregate':
      return (total, value, key) =>
        returned(fold.add(total ?? copy(returned(fold.initial(), 'aggregate()')), value, key), 'aggregate()');
  }
}

function returned(result: unknown, where: string): unknown {
  if (result !== undefined) return settled(result, where);
  throw new StillwellError('CALLBACK_FAILED', `the callback of ${where} returned nothing; return the aggregate`);
}

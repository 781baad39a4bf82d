import type { AnyCodec, CodecName } from '../../model/codec.ts';
import { copierFor } from '../../model/copy.ts';
import type { Adder, Callback } from '../../plan/nodes.ts';

// A key has picked its partition and its row by the time that a callback sees it, so the callback gets a copy.

const immutable: readonly (CodecName | undefined)[] = ['string', 'int32', 'int64', 'float64'];

export function withOwnKey(callback: Callback, codec: AnyCodec | undefined): Callback {
  if (immutable.includes(codec?.name)) return callback;
  const copy = copierFor(codec);
  return (value, key, record) => callback(value, copy(key), record);
}

/** For adders and joiners. */
export function withOwnKeyLast(callback: Adder, codec: AnyCodec | undefined): Adder {
  if (immutable.includes(codec?.name)) return callback;
  const copy = copierFor(codec);
  return (first, second, key) => callback(first, second, copy(key));
}

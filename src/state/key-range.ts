import type { AnyCodec, StoreKey } from '../model/codec.ts';
import { escapeKey, headOf, timeKey } from '../model/key-layout.ts';
import type { KeyBounds, StartBounds } from '../model/processor.ts';
import { checkKeyLength, keyError, storeKeyOf } from '../model/store-key.ts';
import { type KeyRange, keyAfter, keyAfterPrefix } from './row-source.ts';

/** The rows whose keys lie within the bounds. In a windowed store, a row's key goes on past its head. */
export function rangeOfKeys(codec: AnyCodec, bounds: KeyBounds<unknown>, isWindowed: boolean): KeyRange {
  const stored = (key: unknown): StoreKey => (isWindowed ? headOf(storeKeyOf(codec, key)) : storeKeyOf(codec, key));
  let from = bounds.from === undefined ? '' : stored(bounds.from);
  let below = bounds.to === undefined ? null : (isWindowed ? keyAfterPrefix : keyAfter)(stored(bounds.to));
  if (bounds.prefix !== undefined) {
    const prefix = isWindowed
      ? checkKeyLength(escapeKey(prefixOf(codec, bounds.prefix)))
      : prefixOf(codec, bounds.prefix);
    const past = keyAfterPrefix(prefix);
    if (prefix > from) from = prefix;
    if (below === null || (past !== null && past < below)) below = past;
  }
  return { from, below, reverse: bounds.reverse ?? false };
}

/** One key's windows. */
export function rangeOfStarts(head: StoreKey, { since = 0, until }: StartBounds, reverse = false): KeyRange {
  return { from: head + timeKey(since), below: head + timeKey(until ?? Number.POSITIVE_INFINITY), reverse };
}

function prefixOf(codec: AnyCodec, prefix: unknown): StoreKey {
  try {
    return checkKeyLength(codec.order.prefix(prefix));
  } catch (error) {
    throw keyError(error);
  }
}

import type { Entry } from './row-source.ts';

/** Merges two ranges that run the same way. Where both have a key, `newer` wins. */
export function* overlay<N, O>(
  newer: Iterable<Entry<N>>,
  older: Iterable<Entry<O>>,
  reverse: boolean,
): Generator<Entry<N | O>> {
  const upper = newer[Symbol.iterator]();
  let next = upper.next();
  // Only `older` can hold an LMDB cursor, and for-of closes it when the caller stops early.
  for (const entry of older) {
    while (!next.done && (reverse ? next.value[0] > entry[0] : next.value[0] < entry[0])) {
      yield next.value;
      next = upper.next();
    }
    if (next.done || next.value[0] !== entry[0]) yield entry;
  }
  for (; !next.done; next = upper.next()) yield next.value;
}

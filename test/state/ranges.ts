import fc from 'fast-check';

/** Few, awkward bytes, so that keys collide and are prefixes of each other. */
export const storeKey = fc.string({ unit: fc.constantFrom('\0', '\x01', 'a', '\x7f', '\x80', '\xff'), maxLength: 3 });

export const keyRange = fc.record({
  from: fc.oneof(fc.constant(''), storeKey),
  below: fc.option(storeKey, { freq: 3 }),
  reverse: fc.boolean(),
});

export const everything = { from: '', below: null, reverse: false };

/** What a range of a plain Map should give. */
export function within(model, { from, below, reverse }) {
  const entries = [...model].filter(([key]) => key >= from && (below === null || key < below));
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  return reverse ? entries.reverse() : entries;
}

/** Writes a row to a plain Map, where a tombstone deletes. */
export function applyTo(model, key, row) {
  if (row.value === null) model.delete(key);
  else model.set(key, row);
}

import type { StoreKey } from '../../model/codec.ts';
import { DataError, StillwellError } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import type { Payload } from '../../model/payload.ts';
import { describeRefusal } from '../../model/store-key.ts';
import type { Windowed } from '../../model/window.ts';
import type { IndexSpec, StoreSpec } from '../../plan/stores.ts';
import { fitsEntry } from '../../state/index-layout.ts';
import { callbackError, settled } from '../operator.ts';

/** A row's distinct keys in an index. It goes by the row's bytes, so the callback has a copy of its own. */
export function indexKeysOf(store: StoreSpec, index: IndexSpec, rowKey: StoreKey, value: Payload): StoreKey[] {
  const where = `index ${index.name} of store ${store.name}`;
  const decoded = store.rowKey.order.decode(rowKey);
  const key = store.windows === undefined ? decoded : (decoded as Windowed).key;
  const given = settled(index.of(store.value.restore(value), key), where);
  const isList = given instanceof Set || (Array.isArray(given) && !['json', 'custom'].includes(index.key.name));
  const keys = (isList ? [...(given as Iterable<unknown>)] : [given]).filter((it) => it !== null && it !== undefined);
  if (keys.length > limits.indexEntriesMax) {
    throw callbackError(where, `gave ${keys.length} keys for one row; it may give ${limits.indexEntriesMax}`);
  }
  return [...new Set(keys.map((indexKey) => storedForm(index, indexKey, rowKey, where)))];
}

function storedForm({ key: codec }: IndexSpec, key: unknown, rowKey: StoreKey, where: string): StoreKey {
  let stored: StoreKey;
  try {
    // A JSON key's stored form is not held to its schema.
    if (!codec.canonical) codec.encodeKey(key);
    stored = codec.order.encode(key);
  } catch (cause) {
    if (!(cause instanceof DataError)) throw cause;
    throw callbackError(where, `gave what its codec refuses: ${describeRefusal('key', cause)}`);
  }
  if (fitsEntry(stored, rowKey)) return stored;
  const cause = `the key in ${where} and its row's key take over ${limits.keyBytesMax} bytes together`;
  throw new StillwellError('KEY_TOO_LONG', `${cause}; index less of it, or a hash`);
}

import { messageOf, StillwellError } from '../../model/errors.ts';
import type { KeyBounds } from '../../model/processor.ts';
import { keyError } from '../../model/store-key.ts';
import type { IndexSpec, StoreSpec } from '../../plan/stores.ts';
import { rangeOfEntries } from '../../state/index-layout.ts';
import { rangeOfKeys } from '../../state/key-range.ts';
import type { KeyRange } from '../../state/row-source.ts';

export interface IndexBounds {
  /** Scans in the order of this index. The bounds are then keys of the index. */
  readonly index?: string | undefined;
  /** Only the rows that have this key in the index. */
  readonly eq?: unknown;
}

type Bounds = IndexBounds & { readonly [Name in keyof KeyBounds<unknown>]?: KeyBounds<unknown>[Name] | undefined };

const nameShownMax = 100;

/** The index that a scan asks for, if any. It looks only at which bounds are there, so they may still be text. */
export function indexFor(store: StoreSpec, bounds: Bounds): IndexSpec | undefined {
  const { indexes = [] } = store;
  const index = indexes.find(({ name }) => name === bounds.index);
  const known = `store ${store.name} has ${indexes.map(({ name }) => name).join(', ') || 'none'}`;
  if (bounds.index !== undefined && index === undefined) {
    const name = JSON.stringify(String(bounds.index).slice(0, nameShownMax));
    throw new StillwellError('BAD_REQUEST', `there is no index ${name}; ${known}`);
  }
  if (bounds.eq === undefined) return index;
  if (index === undefined) throw new StillwellError('BAD_REQUEST', `eq needs an index, or look the key up; ${known}`);
  const other = (['from', 'to', 'prefix'] as const).find((name) => bounds[name] !== undefined);
  if (other === undefined) return index;
  throw new StillwellError('BAD_REQUEST', `eq cannot be combined with ${other}; keep one`);
}

/** What a scan covers: the store's rows, or else the entries of `index`. */
export function scanRange(store: StoreSpec, bounds: Bounds, index?: IndexSpec): KeyRange {
  const { eq, prefix, from = eq, to = eq, reverse } = bounds;
  const { key } = index ?? store;
  const within = (some: KeyBounds<unknown>): KeyRange =>
    rangeOfKeys(key, some, index !== undefined || store.windows !== undefined);
  // One by one, so that the error can name it.
  for (const [name, bound] of Object.entries({ eq, prefix, from, to })) {
    if (bound === undefined) continue;
    try {
      if (name === 'eq') key.encodeKey(bound);
      within({ [name === 'eq' ? 'from' : name]: bound });
    } catch (cause) {
      const subject = index === undefined ? 'this store' : `index ${index.name}`;
      const message = `${name} cannot bound a scan of ${subject}: ${messageOf(keyError(cause))}`;
      throw new StillwellError('BAD_REQUEST', message, { cause });
    }
  }
  const range = within({ from, to, prefix, reverse: reverse ?? false });
  return index === undefined ? range : rangeOfEntries(range);
}

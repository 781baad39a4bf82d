import type { AnyCodec, StoreKey } from '../model/codec.ts';
import { messageOf, StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import { storeKeyOf } from '../model/store-key.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type KeyRange, keyAfter, keyAfterPrefix } from '../state/row-source.ts';
import type { Page, ReadOptions, ScanRange } from './answers.ts';
import { formatCursor, parseCursor } from './cursor.ts';
import { beyond, mergePages } from './merge-pages.ts';
import { placeOf, termsOf } from './read-terms.ts';
import type { Router } from './router.ts';

/** One page in one order over all partitions. If one of them cannot answer, the scan fails. */
export async function scan(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  asked: ScanRange,
  options: ReadOptions,
): Promise<Page> {
  const limit = asked.limit ?? limits.scanRowsDefault;
  if (!Number.isInteger(limit) || limit < 1 || limit > limits.scanRowsMax) {
    throw new StillwellError('BAD_REQUEST', `limit must be a whole number from 1 to ${limits.scanRowsMax}`);
  }
  const whole = rangeOf(store.key, asked);
  const scope = `${store.name} ${whole.reverse}`;
  const range = asked.cursor === undefined ? whole : beyond(whole, parseCursor(scope, asked.cursor));
  const terms = await termsOf(runtime, store, options);
  const partitions = runtime.env.layout.partitionsOf(store.changelog).map(({ partition }) => partition);
  const { rows, more, stale } = await mergePages(partitions, range, limit, (partition, page) =>
    router.ask(store, { kind: 'range', ...placeOf(store, partition, terms), ...page }, terms.deadline),
  );
  const last = rows.at(-1);
  return {
    rows: rows.map(([key, value, timestamp]) => ({
      key: store.key.order.decode(key),
      value: store.value.restore(value),
      timestamp,
    })),
    next: more && last ? formatCursor(scope, last[0]) : null,
    stale,
  };
}

function rangeOf(codec: AnyCodec, { from, to, prefix, reverse = false }: ScanRange): KeyRange {
  const start = bound('prefix', prefix, (key) => codec.order.prefix(key)) ?? '';
  const lows = [start, bound('from', from, (key) => storeKeyOf(codec, key)) ?? ''];
  const highs = [keyAfterPrefix(start), bound('to', to, (key) => keyAfter(storeKeyOf(codec, key))) ?? null];
  return { from: lows.sort()[1] as StoreKey, below: highs.filter((key) => key !== null).sort()[0] ?? null, reverse };
}

function bound(name: string, key: unknown, encode: (key: unknown) => StoreKey): StoreKey | undefined {
  try {
    const encoded = key === undefined ? undefined : encode(key);
    if (encoded === undefined || encoded.length <= limits.keyBytesMax + 1) return encoded;
    throw new Error(`it is over the ${limits.keyBytesMax} bytes of the longest key`);
  } catch (cause) {
    throw new StillwellError('BAD_REQUEST', `${name} cannot bound a scan of this store: ${messageOf(cause)}`, {
      cause,
    });
  }
}

import { copierFor } from '../../model/copy.ts';
import { headOf } from '../../model/key-layout.ts';
import type { KeyValueStore, StoredRow, StoredWindow, WindowedStore } from '../../model/processor.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { Window, Windowed } from '../../model/window.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import { rangeOfKeys, rangeOfStarts } from '../../state/key-range.ts';
import type { Cell } from '../../state/open-store.ts';
import { type KeyRange, keyAfter } from '../../state/row-source.ts';
import type { Context } from '../context.ts';
import { windowRowsOf } from '../rows/window-rows.ts';
import type { ProcessorCall } from './processor-call.ts';

/** A scan that is left early has read little more than it used. */
const firstPageRows = 4;
const pageRowsMax = 256;

/** A store as a processor sees it. */
export function processorStore(context: Context, spec: StoreSpec, call: ProcessorCall): unknown {
  const store = context.store(spec);
  const writer = spec.windows ? windowRowsOf(context, spec) : store;
  const copy = copierFor(spec.value);
  const cellOf = (key: unknown): Cell<unknown> => store.cell(storeKeyOf(spec.rowKey, key));
  const get = (key: unknown): unknown => call.useStore(() => copy(cellOf(key).value) ?? undefined);
  const put = (key: unknown, value: unknown): void =>
    call.useStore(({ timestamp }) => writer.write(cellOf(key), copy(value ?? null), timestamp));
  function* scan(range: KeyRange): Generator<StoredRow<unknown, unknown>> {
    for (let rest = range, limit = firstPageRows; ; limit = Math.min(4 * limit, pageRowsMax)) {
      const keys = call.useStore(() => store.keys(rest, limit));
      for (const key of keys) {
        // Read one by one, so that what the processor wrote meanwhile shows.
        const row = call.useStore(() => store.readOne(key));
        if (row !== undefined) yield { ...row, key: spec.rowKey.order.decode(key) };
      }
      const last = keys[limit - 1];
      if (last === undefined) return;
      rest = rest.reverse ? { ...rest, below: last } : { ...rest, from: keyAfter(last) };
    }
  }

  if (spec.windows === undefined) {
    return {
      get,
      put,
      delete: (key) => put(key, null),
      scan: (bounds = {}) => scan(rangeOfKeys(spec.key, bounds, false)),
    } satisfies KeyValueStore<unknown, unknown>;
  }
  const { sizeMs } = spec.windows;
  const rowKey = (key: unknown, at: unknown): Windowed => ({
    key,
    window: sizeMs === undefined ? (at as Window) : { start: at as number, end: (at as number) + sizeMs },
  });
  function* scanWindows(range: KeyRange): Generator<StoredWindow<unknown, unknown>> {
    for (const row of scan(range)) yield { ...row, ...(row.key as Windowed) };
  }
  return {
    get: (key, at) => get(rowKey(key, at)),
    put: (key, at, value) => put(rowKey(key, at), value),
    delete: (key, at) => put(rowKey(key, at), null),
    windows: (key, bounds = {}) =>
      scanWindows(rangeOfStarts(headOf(storeKeyOf(spec.key, key)), bounds, bounds.reverse)),
    scan: (bounds = {}) => scanWindows(rangeOfKeys(spec.key, bounds, true)),
  } satisfies WindowedStore<unknown, unknown, unknown>;
}

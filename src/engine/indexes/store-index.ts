import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import type { Payload } from '../../model/payload.ts';
import { type IndexSpec, indexRegister, indexStates, type StoreSpec } from '../../plan/stores.ts';
import { cursorKey, entryKey, listKey, rangeOfLists, rowKeyOfList } from '../../state/index-layout.ts';
import type { OpenStore } from '../../state/open-store.ts';
import { type KeyRange, keyAfter } from '../../state/row-source.ts';
import type { Register } from '../checkpoint.ts';
import type { Context } from '../context.ts';
import type { Chore, Release } from '../operator.ts';
import { indexKeysOf } from './index-keys.ts';

type Span = [from: StoreKey, below: StoreKey];

/**
 * Keeps one index in step with its store. It hears of a row when that is encoded, once for each savepoint, so a hot
 * key costs it one update a commit. As a chore, it works through the rows that were there before it.
 */
export class StoreIndex implements Chore {
  readonly owner: string;
  readonly #store: StoreSpec;
  readonly #index: IndexSpec;
  readonly #rows: OpenStore<unknown>;
  readonly #entries: OpenStore<Fields>;
  readonly #state: Register;

  constructor(store: StoreSpec, index: IndexSpec, context: Context) {
    this.owner = index.entries.name;
    this.#store = store;
    this.#index = index;
    this.#rows = context.store(store);
    this.#entries = context.store(index.entries);
    this.#state = context.registers.get(indexRegister(store, index), indexStates.new);
    this.#rows.observers.push((key, value) => this.#update(key, value));
  }

  isDue(): boolean {
    return this.#state.value !== indexStates.ready;
  }

  step(): Release | undefined {
    const isBegun = this.#state.value === indexStates.building;
    const rest = isBegun ? (this.#entries.cell(cursorKey).value?.[0] as Span | undefined) : undefined;
    const [from, below] = rest ?? this.#whole();
    const [key] = this.#firstKeys({ from, below, reverse: false });
    this.#state.value = key === undefined ? indexStates.ready : indexStates.building;
    this.#entries.put(cursorKey, key === undefined ? null : [[keyAfter(key), below]]);
    if (key === undefined) return undefined;

    const row = this.#rows.readOne(key);
    // If the callback fails and the row is skipped, it must not keep the entries of an earlier callback.
    this.#update(key, null);
    // A new row is indexed when it is encoded, if it lasts that long.
    if (row === undefined || this.#rows.isNew(key)) return undefined;
    const { rowKey, value: codec } = this.#store;
    return {
      emit: () => this.#update(key, codec.encode(row.value)),
      codecs: { key: rowKey, value: codec },
      key: rowKey.order.decode(key),
      value: row.value,
      timestamp: row.timestamp,
    };
  }

  /** Later rows index themselves. Without an end, a build would chase rising keys for as long as there is input. */
  #whole(): Span {
    const last = this.#firstKeys({ from: '', below: null, reverse: true }).at(-1);
    return ['', last === undefined ? '' : keyAfter(last)];
  }

  /** The first of the rows and the first of the lists: rows may have gone while the app ran without the index. */
  #firstKeys(range: KeyRange): StoreKey[] {
    return [...this.#rows.keys(range, 1), ...this.#entries.keys(rangeOfLists(range), 1).map(rowKeyOfList)].sort();
  }

  #update(rowKey: StoreKey, value: Payload | null): void {
    const now = value === null ? [] : indexKeysOf(this.#store, this.#index, rowKey, value);
    const list = this.#entries.cell(listKey(rowKey));
    const gone = new Set(list.value?.[0] as StoreKey[] | undefined);
    const added = now.filter((indexKey) => !gone.delete(indexKey));
    if (added.length === 0 && gone.size === 0) return;
    this.#entries.write(list, now.length === 0 ? null : [now], 0);
    for (const indexKey of gone) this.#entries.put(entryKey(indexKey, rowKey), null);
    for (const indexKey of added) this.#entries.put(entryKey(indexKey, rowKey), []);
  }
}

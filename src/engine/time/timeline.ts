import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import { timeAt, timeKey, timeKeyBytes } from '../../model/key-layout.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import type { OpenStore } from '../../state/open-store.ts';
import { keyAfter, keyAfterPrefix } from '../../state/row-source.ts';
import type { Context } from '../context.ts';
import type { Chore, Release } from '../operator.ts';

export interface Timer {
  readonly time: number;
  readonly id: StoreKey;
  readonly fields: Fields;
}

const bare: Fields = [];
const prefetchKeys = 128;

/**
 * Timers in time order, as the rows of an internal store that start with one letter. It keeps the first keys in
 * memory: a search from the start would pass every fired timer whose tombstone is still buffered.
 */
export class Timeline {
  readonly #context: Context;
  readonly #owner: string;
  readonly #store: OpenStore<Fields>;
  readonly #lane: string;
  /** Every timer below `#rest`, the first one last. */
  #ahead: StoreKey[] = [];
  /** Null once there are no others. */
  #rest: StoreKey | null;
  #savedFirst: StoreKey | null;

  constructor(context: Context, spec: StoreSpec, lane: string, owner = spec.name) {
    this.#context = context;
    this.#owner = owner;
    this.#store = context.store(spec);
    this.#lane = this.#rest = this.#savedFirst = lane;
    context.saveables.push(this);
  }

  get firstTime(): number {
    if (this.#ahead.length === 0 && this.#rest !== null) this.#prefetch(this.#rest);
    const first = this.#ahead.at(-1);
    return first === undefined ? Number.POSITIVE_INFINITY : timeAt(first, 1);
  }

  /** Replaces a timer of the same time and id. */
  add(time: number, id: StoreKey, fields = bare): void {
    const key = this.#lane + timeKey(time) + id;
    this.#store.put(key, fields);
    if (this.#rest !== null && key >= this.#rest) return;
    const at = this.#placeOf(key);
    if (this.#ahead[at] !== key) this.#ahead.splice(at, 0, key);
    if (this.#ahead.length > 2 * prefetchKeys) this.#rest = this.#ahead.splice(0, prefetchKeys).at(-1) as StoreKey;
  }

  remove(time: number, id: StoreKey): void {
    const key = this.#lane + timeKey(time) + id;
    this.#store.put(key, null);
    const at = this.#placeOf(key);
    if (this.#ahead[at] === key) this.#ahead.splice(at, 1);
  }

  /** Fires each timer once its time is at most `upTo()`. */
  onDue(upTo: () => number, fire: (timer: Timer) => Release | undefined, wakeAtMs?: () => number): void {
    const chore: Chore = { owner: this.#owner, isDue: () => this.firstTime <= upTo(), step: () => fire(this.#take()) };
    this.#context.chores.push(wakeAtMs ? { ...chore, wakeAtMs } : chore);
  }

  save(): void {
    this.#savedFirst = this.#ahead.at(-1) ?? this.#rest;
  }

  rollback(): void {
    this.#ahead = [];
    this.#rest = this.#savedFirst;
  }

  #take(): Timer {
    if (this.#ahead.length === 0) this.#prefetch(this.#rest as StoreKey);
    const key = this.#ahead.pop() as StoreKey;
    const cell = this.#store.cell(key);
    const timer = { time: timeAt(key, 1), id: key.slice(1 + timeKeyBytes), fields: cell.value as Fields };
    this.#store.write(cell, null, 0);
    return timer;
  }

  #prefetch(from: StoreKey): void {
    this.#ahead = this.#store.keys({ from, below: keyAfterPrefix(this.#lane), reverse: false }, prefetchKeys).reverse();
    this.#rest = this.#ahead.length < prefetchKeys ? null : keyAfter(this.#ahead[0] as StoreKey);
  }

  #placeOf(key: StoreKey): number {
    let low = 0;
    for (let high = this.#ahead.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((this.#ahead[middle] as StoreKey) > key) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

import type { StoreKey } from '../../model/codec.ts';
import type { Change } from './change.ts';
import type { Share } from './memory.ts';

const markOverheadBytes = 48;

/**
 * How far one partition's copy had come when each stretch of its keys was read. The offsets need not rise: a standby
 * may answer after an owner.
 */
export class PageMarks {
  readonly #share: Share;
  /** Each holds up to the next one's key. */
  readonly #marks: { readonly from: StoreKey; readonly offset: number }[] = [];

  constructor(share: Share) {
    this.#share = share;
  }

  get lowest(): number {
    return this.#marks.reduce((least, { offset }) => Math.min(least, offset), Number.POSITIVE_INFINITY);
  }

  get highest(): number {
    return this.#marks.reduce((most, { offset }) => Math.max(most, offset), 0);
  }

  /** The keys from `from` on have been read at `offset`. What was read of them before has not been given. */
  note(from: StoreKey, offset: number): void {
    this.forget(from);
    if (this.#marks.at(-1)?.offset === offset) return;
    this.#marks.push({ from, offset });
    this.#share.pin(markOverheadBytes + from.length);
  }

  /** Whether the snapshot has given this change, or a later one of its row. */
  covers({ key, offset }: Change): boolean {
    let [low, high] = [0, this.#marks.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#marks[middle]?.from as StoreKey) <= key) low = middle;
      else high = middle;
    }
    return offset < (this.#marks[low]?.offset ?? 0);
  }

  forget(from: StoreKey = ''): void {
    for (let last = this.#marks.at(-1); last !== undefined && last.from >= from; last = this.#marks.at(-1)) {
      this.#marks.pop();
      this.#share.pin(-markOverheadBytes - last.from.length);
    }
  }
}

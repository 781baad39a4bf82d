import type { StoreKey } from '../../model/codec.ts';
import type { Change } from './change.ts';

/** The latest change of each row that waits for a watcher, in the order of their offsets. */
export class Backlog {
  readonly #byKey = new Map<StoreKey, Change>();
  #first: Change | undefined;
  /** A new iterator would step over every entry that has been taken. */
  #rest: Iterator<Change> | undefined;

  get first(): Change | undefined {
    if (this.#first === undefined && this.#byKey.size > 0) {
      this.#rest ??= this.#byKey.values();
      this.#first = this.#rest.next().value;
    }
    return this.#first;
  }

  /** Gives the change that it replaces. */
  put(change: Change): Change | undefined {
    const replaced = this.#byKey.get(change.key);
    if (replaced !== undefined) this.#byKey.delete(change.key);
    if (replaced === this.#first) this.#first = undefined;
    this.#byKey.set(change.key, change);
    // An iterator that stands still keeps every table that the map has outgrown.
    this.#rest = undefined;
    return replaced;
  }

  shift(): Change | undefined {
    const { first } = this;
    if (first !== undefined) this.#byKey.delete(first.key);
    this.#first = undefined;
    return first;
  }
}

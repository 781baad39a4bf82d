import { Draft } from './draft.ts';
import type { Storage } from './storage.ts';

/** Writes one draft at a time. Whatever is submitted meanwhile shares the next draft, and so its sync. */
export class WriteQueue {
  readonly #storage: Storage;
  #next: { readonly edits: ((draft: Draft) => void)[]; readonly written: Promise<void> } | undefined;
  #settled: Promise<void> = Promise.resolve();
  /** How many drafts were published. */
  writes = 0;

  constructor(storage: Storage) {
    this.#storage = storage;
  }

  /** Gives the edit's result once it is durable and visible. An edit that throws fails all of its draft. */
  async submit<T>(edit: (draft: Draft) => T): Promise<T> {
    if (this.#next === undefined) {
      const edits: ((draft: Draft) => void)[] = [];
      this.#next = { edits, written: this.#settled.then(() => this.#write(edits)) };
      this.#settled = this.#next.written.catch(() => {});
    }
    let result: T | undefined;
    this.#next.edits.push((draft) => {
      result = edit(draft);
    });
    await this.#next.written;
    return result as T;
  }

  /** Resolves once all that was submitted so far is written or has failed. */
  settled(): Promise<void> {
    return this.#settled;
  }

  async #write(edits: readonly ((draft: Draft) => void)[]): Promise<void> {
    this.#next = undefined;
    const draft = new Draft();
    for (const edit of edits) edit(draft);
    if (draft.isEmpty) return;
    await this.#storage.write(draft.changes());
    this.writes++;
    draft.publish();
  }
}

import { copyData } from '../model/copy.ts';
import { onAbort } from './abort.ts';
import { BulkLookup, type Wanted } from './bulk-lookup.ts';
import type { Context } from './context.ts';
import { badRequest } from './problem.ts';
import { queryOf } from './read-path.ts';
import type { LookupSettings } from './settings.ts';

interface Batch {
  readonly wanted: Wanted[];
  /** Aborted once every caller has left. */
  readonly ending: AbortController;
  callers: number;
  isOpen: boolean;
}

/** A reason that is made once, since most batches end this way and a stack trace is slow. */
const left = new Error('every caller has left');

/** Gathers the keys that one turn of the event loop asks of one store on the same terms. */
export class Batches {
  readonly #context: Context;
  readonly #open = new Map<string, Batch>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** The keys' values, or the first of their errors. */
  async get(store: string, keys: readonly unknown[], settings: LookupSettings): Promise<unknown[]> {
    if (!Array.isArray(keys)) throw badRequest('keys must be an array');
    const { signal } = settings;
    signal?.throwIfAborted();
    const batch = this.#batchFor(store, settings);
    batch.callers++;
    let stop = () => {};
    return new Promise<unknown[]>((resolveAll, rejectAll) => {
      const values = Array.from(
        keys,
        (key) => new Promise((resolve, reject) => batch.wanted.push({ key: copyData(key), resolve, reject })),
      );
      Promise.all(values).then(resolveAll, rejectAll);
      stop = onAbort(signal, rejectAll);
    }).finally(() => {
      stop();
      // A batch that is still open may get more callers.
      if (--batch.callers === 0 && !batch.isOpen) batch.ending.abort(left);
    });
  }

  #batchFor(store: string, settings: LookupSettings): Batch {
    const query = queryOf(settings);
    const id = JSON.stringify([store, query, settings.timeout]);
    const open = this.#open.get(id);
    if (open !== undefined) return open;

    const batch: Batch = { wanted: [], ending: new AbortController(), callers: 0, isOpen: true };
    const call = this.#context.instances.call({ timeout: settings.timeout, signal: batch.ending.signal });
    this.#open.set(id, batch);
    afterThisTurn(async () => {
      this.#open.delete(id);
      batch.isOpen = false;
      if (batch.callers === 0) return;
      try {
        const described = await this.#context.store(call, store);
        await new BulkLookup(this.#context, described, call, query).run(batch.wanted);
      } catch (error) {
        for (const { reject } of batch.wanted) reject(error);
      }
    });
    return batch;
  }
}

/** A microtask would part callers that are a few `await`s apart, and browsers slow the timers of a hidden page. */
function afterThisTurn(task: () => void): void {
  if (typeof setImmediate === 'function') {
    setImmediate(task);
    return;
  }
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener('message', () => {
    port1.close();
    task();
  });
  port1.start();
  port2.postMessage(null);
}

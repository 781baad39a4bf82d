import type { Reader, TopicInfo } from '../../log/log.ts';
import { RecordReader } from '../../log/records/record-reader.ts';
import { Pulse } from '../../runtime/pulse.ts';
import type { ReceiptStore } from './receipt-store.ts';
import { type RequestReceipt, receiptsIn } from './request-receipt.ts';

/** Lookups share the thread with the work on each fetch. */
const fetchBytesMax = 128 * 1024;

/** Keeps the receipts' copy at the end of their topic, until the first failure. */
export class Follower {
  readonly topic: TopicInfo;
  readonly #store: ReceiptStore;
  readonly #ending = new AbortController();
  readonly #moved = new Pulse();
  #stableEnd = Number.POSITIVE_INFINITY;
  /** Resolves with the cause, once the store is closed. */
  readonly ended: Promise<unknown>;

  constructor(topic: TopicInfo, store: ReceiptStore, reader: Reader) {
    this.topic = topic;
    this.#store = store;
    this.ended = this.#follow(reader).catch(async (error: unknown) => {
      this.end(error);
      // The topic has whatever could not be written.
      await store.close().catch(() => {});
      return this.#ending.signal.reason;
    });
  }

  get hasEnded(): boolean {
    return this.#ending.signal.aborted;
  }

  get offset(): number {
    return this.#store.offset;
  }

  /** A receipt is always right. That there is none holds only up to `offset`. */
  find(key: string): RequestReceipt | undefined {
    this.#ending.signal.throwIfAborted();
    try {
      return this.#store.find(key);
    } catch (error) {
      this.end(error);
      throw error;
    }
  }

  /** Waits for all that could be read at its start. No open transaction holds this up. */
  async warm(): Promise<void> {
    await this.#until(() => this.offset >= this.#stableEnd);
  }

  /** Says whether it got there in time. */
  reach(offset: number, withinMs?: number): Promise<boolean> {
    return this.#until(() => this.offset >= offset, withinMs);
  }

  async sweep(): Promise<void> {
    const { signal } = this.#ending;
    if (!signal.aborted) await this.#store.sweep(signal).catch((error: unknown) => this.end(error));
  }

  end(cause: unknown): void {
    this.#ending.abort(cause);
    this.#moved.notify();
  }

  async #until(isMet: () => boolean, withinMs = Number.POSITIVE_INFINITY): Promise<boolean> {
    for (const endsAt = performance.now() + withinMs; ; await this.#moved.wait(endsAt - performance.now())) {
      this.#ending.signal.throwIfAborted();
      if (isMet()) return true;
      if (performance.now() >= endsAt) return false;
    }
  }

  async #follow(reader: Reader): Promise<never> {
    const { signal } = this.#ending;
    for (let wait = false; ; wait = true) {
      const { offset } = this;
      const request = { topic: this.topic.name, partition: 0, offset, bytesMax: fetchBytesMax, wait, signal };
      const { batches, nextOffset, stableEnd } = await reader.read(request);
      for (const record of new RecordReader(batches, offset))
        this.#store.add(receiptsIn(request.topic, record), record.timestamp, record.offset);
      this.#store.moveTo(nextOffset);
      this.#stableEnd = Math.min(this.#stableEnd, stableEnd);
      this.#moved.notify();
      await this.#store.makeRoom();
    }
  }
}

import { setImmediate } from 'node:timers/promises';
import type { OffsetRange, TopicInfo } from '../../log/log.ts';
import { hasCode } from '../../model/errors.ts';
import { timeKey } from '../../model/key-layout.ts';
import { limits } from '../../model/limits.ts';
import { Replica } from '../../state/replica.ts';
import { keyAfter, type StoreFolder } from '../../state/row-source.ts';
import type { RequestReceipt } from './request-receipt.ts';

/** No store of an app can have this name. */
const storeName = '@idempotency';
const flushBytes = 2 * 1024 * 1024;
const bufferedBytesMax = 4 * flushBytes;
const sweptPerTurn = 1000;
const [byKey, byTime] = ['k', 't'];

/** Receipts older than this are void. */
export const expiryTime = (): number => Date.now() - limits.idempotencyKeyMs;

/** This instance's copy of the receipts, on its disk: a row for each key, and one that lists each record's keys. */
export class ReceiptStore {
  readonly #replica: Replica;
  #flushing: Promise<void> | undefined;

  /** A copy that is damaged, or no prefix of this topic, starts empty. */
  static async open(folder: StoreFolder, topic: TopicInfo, { start, end }: OffsetRange): Promise<ReceiptStore> {
    const open = async () => new Replica(await folder.open(storeName, 0, true), topic.id, Date.now());
    let replica = await open().catch((error: unknown) => {
      if (!hasCode(error, 'STORE_DAMAGED')) throw error;
    });
    if (!replica || replica.changelogId !== topic.id || replica.offset > end) {
      await replica?.close();
      await folder.remove(storeName, 0);
      replica = await open();
    }
    replica.offset = Math.max(replica.offset, start);
    return new ReceiptStore(replica);
  }

  private constructor(replica: Replica) {
    this.#replica = replica;
  }

  /** It holds every receipt that was committed below this. */
  get offset(): number {
    return this.#replica.offset;
  }

  find(key: string): RequestReceipt | undefined {
    const row = this.#replica.get(byKey + key);
    if (row === undefined || row.timestamp < expiryTime()) return undefined;
    const [fingerprint, ends] = JSON.parse(row.value as string);
    return { key, fingerprint, ends };
  }

  /** Takes one record's receipts. */
  add(receipts: readonly RequestReceipt[], timestamp: number, offset: number): void {
    if (timestamp < expiryTime()) return;
    for (const { key, fingerprint, ends } of receipts)
      this.#replica.apply(byKey + key, { value: JSON.stringify([fingerprint, ends]), timestamp });
    const keys = receipts.map(({ key }) => key).join(' ');
    this.#replica.apply(byTime + timeKey(timestamp) + timeKey(offset), { value: keys, timestamp });
  }

  moveTo(offset: number): void {
    this.#replica.offset = offset;
  }

  /** Writes wait for the receipts that are added, so it waits for the disk only when that has fallen far behind. */
  async makeRoom(): Promise<void> {
    if (this.#replica.bufferedBytes >= bufferedBytesMax) return this.#replica.flush();
    if (this.#replica.bufferedBytes < flushBytes) return;
    // After a failed flush all do, so one that is awaited will tell.
    this.#flushing ??= this.#replica
      .flush()
      .catch(() => {})
      .finally(() => {
        this.#flushing = undefined;
      });
  }

  /** Deletes the receipts that have expired, and writes the rest out. */
  async sweep(signal: AbortSignal): Promise<void> {
    const below = byTime + timeKey(expiryTime());
    for (let from = this.#sweepSome(byTime, below); from !== undefined; from = this.#sweepSome(from, below)) {
      await (this.#replica.bufferedBytes >= flushBytes ? this.#replica.flush() : setImmediate());
      signal.throwIfAborted();
    }
    await this.#replica.flush();
  }

  close(): Promise<void> {
    return this.#replica.close();
  }

  /** Gives where to go on, unless nothing was left. */
  #sweepSome(from: string, below: string): string | undefined {
    const replica = this.#replica;
    const expired: [row: string, time: number][] = [];
    let next: string | undefined;
    for (const [row, { value, timestamp }] of replica.range({ from, below, reverse: false })) {
      for (const key of (value as string).split(' ')) expired.push([byKey + key, timestamp]);
      next = keyAfter(row);
      if (expired.push([row, timestamp]) >= sweptPerTurn) break;
    }
    for (const [row, timestamp] of expired) {
      // An expired key may have been used again.
      if (replica.get(row)?.timestamp === timestamp) replica.apply(row, { value: null, timestamp });
    }
    return next;
  }
}

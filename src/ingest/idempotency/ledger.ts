import type { Log, OffsetRange, Reader } from '../../log/log.ts';
import { messageOf, StillwellError } from '../../model/errors.ts';
import type { Logger } from '../../model/logger.ts';
import { pause, unlessAborted } from '../../runtime/patience.ts';
import type { StoreFolder } from '../../state/row-source.ts';
import { topicInfo } from '../draft.ts';
import { Follower } from './follower.ts';
import { expiryTime, ReceiptStore } from './receipt-store.ts';
import type { RequestReceipt } from './request-receipt.ts';

const tidyIntervalMs = 60_000;

export interface LedgerOptions {
  readonly topic: string;
  readonly log: Log;
  readonly folder: StoreFolder;
  readonly logger: Logger;
}

/** The receipts of all instances' writes with idempotency keys. Until the first, it has no topic, file or fetch. */
export class Ledger {
  readonly #options: LedgerOptions;
  readonly #closing = new AbortController();
  #reader: Reader | undefined;
  #follower: Follower | undefined;
  #opening: Promise<Follower> | undefined;
  #purgedBelow = 0;

  constructor(options: LedgerOptions) {
    this.#options = options;
  }

  /** Resolves once it has the receipts that there are, so that no write waits for their replay. */
  async start(): Promise<void> {
    await this.#resume();
    this.#keepTidy().catch(() => {});
  }

  /** What the copy knows now, which takes no word with the log. */
  peek(key: string): RequestReceipt | undefined {
    return this.#follower?.hasEnded === false ? this.#follower.find(key) : undefined;
  }

  /** A follower that has caught up. */
  async follower(): Promise<Follower> {
    let follower = this.#follower;
    if (follower === undefined || follower.hasEnded) {
      this.#opening ??= this.#open().finally(() => {
        this.#opening = undefined;
      });
      follower = await this.#opening;
    }
    await follower.warm();
    return follower;
  }

  /** Lets go of the expired receipts, here and on the log. */
  async tidy(): Promise<void> {
    const follower = await this.#resume();
    if (follower === undefined) return;
    await follower.sweep();
    const { log, topic } = this.#options;
    const offset = Math.min(follower.offset, await log.offsetAt({ topic, partition: 0 }, expiryTime()));
    if (offset > this.#purgedBelow) await log.purge([{ topic, partition: 0, offset }]);
    this.#purgedBelow = offset;
  }

  async close(): Promise<void> {
    this.#closing.abort(new StillwellError('CLOSED', 'this instance is stopping; write to another'));
    await this.#opening?.catch(() => {});
    this.#follower?.end(this.#closing.signal.reason);
    await this.#follower?.ended;
  }

  /** Another instance may have had the first key. */
  async #resume(): Promise<Follower | undefined> {
    const { log, topic } = this.#options;
    const isInUse = this.#follower !== undefined || (await log.describe([topic])).has(topic);
    return isInUse ? this.follower() : undefined;
  }

  async #open(): Promise<Follower> {
    const { log, topic, folder, logger } = this.#options;
    const { signal } = this.#closing;
    signal.throwIfAborted();
    await this.#follower?.ended;
    const spec = { name: topic, partitions: 1, policy: 'purged', internal: true } as const;
    const info = topicInfo(await unlessAborted(log.ensure([spec]), signal), topic);
    const [range] = await unlessAborted(log.ranges([{ topic, partition: 0 }]), signal);
    this.#reader ??= log.reader();
    this.#follower = new Follower(info, await ReceiptStore.open(folder, info, range as OffsetRange), this.#reader);
    void this.#follower.ended.then((cause) => {
      if (!signal.aborted)
        logger.warn({ topic, cause: messageOf(cause) }, 'lost track of the receipts; will start over');
    });
    return this.#follower;
  }

  async #keepTidy(): Promise<never> {
    const { signal } = this.#closing;
    for (;;) {
      await pause(tidyIntervalMs, signal);
      await this.tidy().catch((error: unknown) => {
        signal.throwIfAborted();
        this.#options.logger.warn({ cause: messageOf(error) }, 'could not drop the expired receipts; will try again');
      });
    }
  }
}

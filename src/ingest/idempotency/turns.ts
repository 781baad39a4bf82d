import type { Epilogue, Log, OffsetRange } from '../../log/log.ts';
import { hasCode } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import type { PartitionOffset } from '../../model/record.ts';
import type { Identity } from '../draft.ts';
import { endsAmong, notStored, type Waiting } from '../waiting-write.ts';
import type { Follower } from './follower.ts';
import type { Ledger } from './ledger.ts';
import { answerFrom, batchOf, receiptOf } from './request-receipt.ts';
import type { Rivals } from './rivals.ts';

const mendedByRetry = ['BROKER_UNREACHABLE', 'OFFSET_OUT_OF_RANGE', 'TOPIC_NOT_FOUND'] as const;

/** What is left of some writes once the receipts have answered those that they can. */
export interface Turn {
  readonly fresh: readonly Waiting[];
  /** Each has the key of a fresh one, and must wait for its outcome. */
  readonly twins: readonly Waiting[];
  epilogueOf(group: readonly Waiting[]): Epilogue | undefined;
}

/** Why a transaction was given up: another has stored one of its writes first. */
export class Overtaken extends Error {}

/**
 * Settles which attempt at a key counts, with no owner and no lock. Each transaction puts its receipts on one
 * partition and, still open, reads up to them. By then all that came before have committed or aborted, so it commits
 * only if none of its keys has turned up.
 */
export class Turns {
  readonly #log: Pick<Log, 'kind' | 'ranges'>;
  readonly #ledger: Ledger;
  readonly #rivals: Rivals;
  readonly #ownEnds = new WeakMap<Follower, number>();

  constructor(log: Pick<Log, 'kind' | 'ranges'>, ledger: Ledger, rivals: Rivals) {
    this.#log = log;
    this.#ledger = ledger;
    this.#rivals = rivals;
  }

  earlierAnswer(identity: Identity, topic: string): PartitionOffset[] | undefined {
    const receipt = this.#ledger.peek(identity.key);
    return receipt && answerFrom(receipt, identity, topic);
  }

  /** It never rejects: where the receipts cannot be had, the writes that need them fail. */
  async take(writes: readonly Waiting[]): Promise<Turn> {
    const following = this.#caughtUp();
    const follower = await following.catch(() => undefined);
    const [fresh, twins, keys] = [[] as Waiting[], [] as Waiting[], new Set<string>()];
    for (const write of writes) {
      const { identity, topic } = write;
      try {
        const receipt = identity && (follower ?? (await following)).find(identity.key);
        if (receipt) write.resolve(answerFrom(receipt, identity, topic.name));
        else (identity && keys.has(identity.key) ? twins : fresh).push(write);
        if (identity) keys.add(identity.key);
      } catch (error) {
        write.reject(hasCode(error, ...mendedByRetry) ? notStored(error) : error);
      }
    }
    return { fresh, twins, epilogueOf: (group) => follower && this.#epilogue(follower, group) };
  }

  /** A follower that has this instance's own receipts. On the embedded log, those are all that there can be. */
  async #caughtUp(): Promise<Follower> {
    const follower = await this.#ledger.follower();
    if (this.#log.kind === 'embedded') {
      const [range] = await this.#log.ranges([{ topic: follower.topic.name, partition: 0 }]);
      this.#ownEnds.set(follower, (range as OffsetRange).end);
    }
    await follower.reach(this.#ownEnds.get(follower) ?? 0);
    return follower;
  }

  #epilogue(follower: Follower, group: readonly Waiting[]): Epilogue | undefined {
    const keyed = group.filter((write): write is Waiting & { identity: Identity } => write.identity !== undefined);
    if (keyed.length === 0) return undefined;
    return {
      topic: follower.topic.name,
      partition: 0,
      batch(ends) {
        const endsOf = endsAmong(ends);
        const receipts = keyed.map((write) => receiptOf(write.identity, endsOf(write)));
        return batchOf(follower.topic, receipts);
      },
      confirm: async (offset) => {
        await this.#awaitTurn(follower, offset);
        if (keyed.some(({ identity }) => follower.find(identity.key))) throw new Overtaken('a retry came first');
        this.#ownEnds.set(follower, offset + 1);
      },
    };
  }

  /** The group fences one that has died. One that lives but is cut off from Kafka stays a member for too long. */
  async #awaitTurn(follower: Follower, offset: number): Promise<void> {
    const halfMs = this.#rivals.patienceMs / 2;
    const endsAt = performance.now() + limits.writeMsMax;
    for (let hasFenced = false; follower.offset < offset; ) {
      const next = follower.offset + 1;
      // In halves, so that a stall of this process uses up only one.
      const hasMoved = (await follower.reach(next, halfMs)) || (await follower.reach(next, halfMs));
      if (follower.offset >= offset) return;
      if ((hasFenced && !hasMoved) || performance.now() > endsAt)
        throw new Error(`an earlier transaction on ${follower.topic.name} stays open`);
      if (!hasMoved) this.#rivals.fence();
      hasFenced = !hasMoved;
    }
  }
}

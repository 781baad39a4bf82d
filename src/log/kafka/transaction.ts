import { hasCode, messageOf, StillwellError } from '../../model/errors.ts';
import type { PartitionOffset } from '../../model/record.ts';
import { CommitRefusedError, type Epilogue, type Transaction, type Writer } from '../log.ts';
import { bufferOf, field } from '../records/batch-header.ts';
import type { KafkaCluster } from './cluster.ts';
import type { Connections } from './connections.ts';
import { Stay } from './group-stay.ts';
import { check, errorCodes, isKafkaError } from './kafka-error.ts';
import { refusal } from './refusal.ts';
import {
  addOffsetsApi,
  addPartitionsApi,
  endTransactionApi,
  initProducerApi,
  offsetCommitApi,
  type Producer,
} from './transaction-requests.ts';
import { checkPartitions, ProducerSession } from './transaction-session.ts';
import type { Api } from './wire.ts';

const fencing = [
  errorCodes.PRODUCER_FENCED,
  errorCodes.INVALID_PRODUCER_EPOCH,
  errorCodes.INVALID_PRODUCER_ID_MAPPING,
  errorCodes.UNKNOWN_MEMBER_ID,
  errorCodes.ILLEGAL_GENERATION,
];

/** Each writer id has connections of its own, so that a slow writer holds up no other. */
export class KafkaWriters {
  readonly #cluster: KafkaCluster;
  readonly #connections = new Map<string, Connections>();

  constructor(cluster: KafkaCluster) {
    this.#cluster = cluster;
  }

  /** Many claims only fence someone, so a claim leaves no connection open. The first commit opens the writer's. */
  async claim(transactionalId: string): Promise<Writer> {
    const connections = this.#cluster.connections();
    try {
      const session = new ProducerSession(this.#cluster, connections);
      const producer = await nextEpoch(session, { transactionalId, id: -1n, epoch: -1 });
      return new KafkaWriter(() => this.#sessionOf(transactionalId), producer);
    } catch (error) {
      throw refusal(error, `use the transactional id ${transactionalId}`);
    } finally {
      connections.close();
    }
  }

  #sessionOf(transactionalId: string): ProducerSession {
    const connections = this.#connections.get(transactionalId) ?? this.#cluster.connections();
    this.#connections.set(transactionalId, connections);
    return new ProducerSession(this.#cluster, connections);
  }
}

async function nextEpoch(session: ProducerSession, producer: Producer): Promise<Producer> {
  const api = initProducerApi(producer);
  return (await session.ask('transaction', producer.transactionalId, api, ({ code }) => check(code))).producer;
}

/** Kafka's transactions as they were before KIP-890, which every broker from 3.0 on serves. */
class KafkaWriter implements Writer {
  readonly #newSession: () => ProducerSession;
  #opened: ProducerSession | undefined;
  #producer: Producer;
  #hasEnded = false;

  constructor(newSession: () => ProducerSession, producer: Producer) {
    this.#newSession = newSession;
    this.#producer = producer;
  }

  get #session(): ProducerSession {
    this.#opened ??= this.#newSession();
    return this.#opened;
  }

  async commit({ writes, progress, epilogue, onEnding }: Transaction): Promise<PartitionOffset[]> {
    if (this.#hasEnded) throw new StillwellError('FENCED', 'this writer has failed before; claim its id again');
    if (writes.length === 0 && !progress?.offsets.length && !epilogue) return [];
    this.#hasEnded = true;
    const ends = await this.#prepare({ writes, progress, epilogue }).catch((error: unknown) => this.#abort(error));
    const hadResent = this.#session.hasResent;
    this.#session.hasResent = false;
    onEnding?.();
    try {
      await this.#ask(endTransactionApi(this.#producer, true), check);
    } catch (cause) {
      // Only an answer to the first try is sure: an earlier one may have gone through.
      if (isKafkaError(cause, ...fencing) && !this.#session.hasResent) throw fenced(cause);
      if (hasCode(cause, 'CLOSED')) throw cause;
      throw new StillwellError('COMMIT_IN_DOUBT', `Kafka did not confirm a commit: ${messageOf(cause)}`, { cause });
    }
    this.#session.hasResent ||= hadResent;
    this.#hasEnded = false;
    return ends;
  }

  async #prepare({ writes, progress, epilogue }: Transaction): Promise<PartitionOffset[]> {
    // A delayed copy of a request could join this transaction, or end it halfway. A new epoch shuts it out.
    if (this.#session.hasResent) {
      this.#producer = await nextEpoch(this.#session, this.#producer);
      this.#opened = undefined;
    }
    const producer = this.#producer;
    const places = epilogue ? [...writes, { ...epilogue, batches: [] }] : writes;
    await this.#session.findLeaders(places);
    if (places.length > 0) await this.#ask(addPartitionsApi(producer, places), checkPartitions);
    const steps = [this.#session.produce(producer, writes), progress && this.#commitOffsets(progress)] as const;
    await Promise.allSettled(steps);
    // EndTxn would commit even after the group has refused the offsets, so that refusal must stop us here.
    const [ends] = await Promise.all(steps);
    if (epilogue) await this.#conclude(epilogue, ends);
    return ends;
  }

  async #conclude(epilogue: Epilogue, ends: readonly PartitionOffset[]): Promise<void> {
    const batch = bufferOf(epilogue.batch(ends));
    const [end] = await this.#session.produce(this.#producer, [{ ...epilogue, batches: [batch] }]);
    await epilogue.confirm((end as PartitionOffset).offset - batch.readInt32BE(field.recordCount));
  }

  async #commitOffsets({ member, offsets }: NonNullable<Transaction['progress']>): Promise<void> {
    if (!(member instanceof Stay) || member.isOver) throw fenced(new Error('the member has left its group'));
    await this.#ask(addOffsetsApi(this.#producer, member.group), check);
    for (;;) {
      const { group, memberId, generation } = member;
      try {
        const api = offsetCommitApi(this.#producer, { group, memberId, generation }, offsets);
        await this.#session.ask('group', group, api, checkPartitions);
        return;
      } catch (error) {
        // The member's own rejoin overtook it. It claimed these tasks in that join, so nobody else has them.
        const isOvertaken = isKafkaError(error, errorCodes.ILLEGAL_GENERATION, errorCodes.REBALANCE_IN_PROGRESS);
        if (!isOvertaken || !(await member.outlives(generation))) throw error;
      }
    }
  }

  async #abort(cause: unknown): Promise<never> {
    if (hasCode(cause, 'CLOSED')) throw cause;
    // This lets readers go on at once. The next claim would abort it too.
    if (!hasCode(cause, 'BROKER_UNREACHABLE'))
      await this.#ask(endTransactionApi(this.#producer, false), check).catch(() => {});
    if (cause instanceof CommitRefusedError || hasCode(cause, 'FENCED')) throw cause;
    if (isKafkaError(cause, ...fencing)) throw fenced(cause);
    throw new StillwellError('COMMIT_ABORTED', `Kafka did not take a commit: ${messageOf(cause)}`, { cause });
  }

  #ask<Response>(api: Api<Response>, judge: (response: Response) => void): Promise<Response> {
    return this.#session.ask('transaction', this.#producer.transactionalId, api, judge);
  }
}

function fenced(cause: Error): StillwellError {
  return new StillwellError('FENCED', `another writer or member has taken this one's place: ${cause.message}`, {
    cause,
  });
}

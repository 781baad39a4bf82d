import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf, StillwellError } from '../../model/errors.ts';
import type { Group, GroupDescription, GroupOptions } from '../group.ts';
import type { KafkaCluster } from './cluster.ts';
import type { Connections } from './connections.ts';
import {
  assignmentData,
  describeGroup,
  encodeAssignment,
  encodeSubscription,
  protocolName,
  subscriptionData,
} from './group-protocol.ts';
import { Stay } from './group-stay.ts';
import { errorCodes, isKafkaError } from './kafka-error.ts';
import type { GroupBroker } from './kafkajs.ts';
import { refusal } from './refusal.ts';
import { outageMsMax, retrying } from './retry.ts';

/** A heartbeat is also how a member hears of a rebalance, so this sets how long one takes. */
const heartbeatMsMax = 250;
const rebalanceTimeoutMsMin = 30_000;

/** A member of a classic consumer group. */
export class KafkaGroup implements Group {
  readonly #cluster: KafkaCluster;
  readonly #options: GroupOptions;
  readonly #rebalanceTimeoutMs: number;
  /** A JoinGroup blocks its socket until the rebalance ends, so it has its own. */
  readonly #joins: Connections;
  readonly #calls: Connections;
  readonly #leaving = new AbortController();
  readonly #signal: AbortSignal;
  #stay: Stay | undefined;
  #isJoining = false;
  #mustJoin = true;
  #wake = (): void => {};
  #leaseEndsAt = 0;
  #stableAt = 0;

  constructor(cluster: KafkaCluster, options: GroupOptions) {
    this.#cluster = cluster;
    this.#options = options;
    this.#rebalanceTimeoutMs = Math.max(options.sessionTimeoutMs, rebalanceTimeoutMsMin);
    this.#joins = cluster.connections();
    this.#calls = cluster.connections();
    this.#signal = AbortSignal.any([cluster.signal, this.#leaving.signal]);
    this.#signal.addEventListener('abort', () => this.#stay?.end());
    Promise.all([this.#keepJoined(), this.#keepBeating()]).catch((error: unknown) => {
      if (this.#signal.aborted) return;
      this.#leaving.abort(error);
      options.onFailed(this.#explain(error));
    });
  }

  holdsLease(): boolean {
    return this.#stay?.isOver === false && performance.now() < this.#leaseEndsAt;
  }

  rejoin(): void {
    this.#mustJoin = true;
    this.#wake();
  }

  describe(): Promise<GroupDescription> {
    return this.#call(this.#calls, (broker) => describeGroup(broker, this.#options.group)).catch((error: unknown) => {
      throw this.#explain(error);
    });
  }

  async leave(): Promise<void> {
    this.#leaving.abort(new StillwellError('CLOSED', 'the member has left its group'));
    this.#joins.close();
    try {
      if (this.#stay !== undefined) await this.#evict(this.#stay.memberId);
    } finally {
      this.#calls.close();
    }
  }

  async #keepJoined(): Promise<void> {
    for (let isFirst = true; !this.#signal.aborted; ) {
      try {
        if (isFirst)
          for (const memberId of this.#options.evictFirst(await this.describe())) await this.#evict(memberId);
        isFirst = false;
        if (this.#mustJoin) await this.#call(this.#joins, (broker) => this.#join(broker));
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      } catch (error) {
        this.#mustJoin = true;
        if (isKafkaError(error, errorCodes.UNKNOWN_MEMBER_ID)) this.#expel(this.#stay);
        else if (hasCode(error, 'BROKER_UNREACHABLE'))
          this.#cluster.logger.warn({ cause: error.message }, 'cannot join the group yet');
        else if (!isKafkaError(error, errorCodes.REBALANCE_IN_PROGRESS, errorCodes.ILLEGAL_GENERATION)) throw error;
      }
    }
  }

  async #join(broker: GroupBroker): Promise<void> {
    const { group: groupId, topics, sessionTimeoutMs } = this.#options;
    const before = this.#stay;
    this.#isJoining = true;
    this.#mustJoin = false;
    try {
      const { generationId, memberId, leaderId, members } = await broker.joinGroup({
        groupId,
        memberId: before?.memberId ?? '',
        sessionTimeout: sessionTimeoutMs,
        rebalanceTimeout: this.#rebalanceTimeoutMs,
        groupProtocols: [{ name: protocolName, metadata: encodeSubscription(topics, this.#options.joinData()) }],
      });
      this.#signal.throwIfAborted();
      const stay = before ?? new Stay(groupId, memberId);
      if (stay.isOver) return;
      this.#stay = stay;
      const joined = members.map((member) => ({
        memberId: member.memberId,
        data: subscriptionData(member.memberMetadata),
      }));
      const groupAssignment = [...(leaderId === memberId ? this.#options.assign(joined) : [])].map(
        ([id, assignment]) => ({
          memberId: id,
          memberAssignment: encodeAssignment(assignment),
        }),
      );
      const sentAt = performance.now();
      const { memberAssignment } = await broker.syncGroup({ groupId, generationId, memberId, groupAssignment });
      if (stay.isOver) return;
      this.#renewLease(sentAt, true);
      stay.advance(generationId);
      this.#options.onAssigned(stay, assignmentData(memberAssignment));
    } finally {
      this.#isJoining = false;
    }
  }

  async #keepBeating(): Promise<void> {
    const { group: groupId, sessionTimeoutMs } = this.#options;
    for (;;) {
      await sleep(Math.min(sessionTimeoutMs / 4, heartbeatMsMax), undefined, { signal: this.#signal });
      const stay = this.#stay;
      if (stay === undefined || stay.generation < 0) continue;
      const { memberId, generation } = stay;
      const sentAt = performance.now();
      try {
        const broker = await this.#calls.broker(await this.#cluster.coordinator('group', groupId));
        await broker.heartbeat({ groupId, memberId, groupGenerationId: generation });
        this.#renewLease(sentAt, true);
      } catch (error) {
        if (isKafkaError(error, errorCodes.REBALANCE_IN_PROGRESS)) this.#renewLease(sentAt, false);
        if (isKafkaError(error, errorCodes.UNKNOWN_MEMBER_ID)) this.#expel(stay);
        else if (!isKafkaError(error, errorCodes.REBALANCE_IN_PROGRESS, errorCodes.ILLEGAL_GENERATION)) {
          this.#cluster.logger.debug({ cause: messageOf(error) }, 'a heartbeat failed');
          this.#cluster.forgetCoordinator('group', groupId);
        } else if (!this.#isJoining && stay.generation === generation) this.rejoin();
      }
    }
  }

  /** The coordinator's clock starts no earlier than the sending. It also drops whoever misses a rebalance. */
  #renewLease(sentAt: number, isStable: boolean): void {
    if (isStable) this.#stableAt = Math.max(this.#stableAt, sentAt);
    const endsAt = Math.min(sentAt + this.#options.sessionTimeoutMs, this.#stableAt + this.#rebalanceTimeoutMs);
    this.#leaseEndsAt = Math.max(this.#leaseEndsAt, endsAt);
  }

  #expel(stay: Stay | undefined): void {
    if (stay === undefined || stay.isOver) return;
    stay.end();
    this.#stay = undefined;
    this.#leaseEndsAt = 0;
    if (stay.generation >= 0) this.#options.onExpelled();
    this.rejoin();
  }

  async #evict(memberId: string): Promise<void> {
    await this.#call(this.#calls, (broker) => broker.leaveGroup({ groupId: this.#options.group, memberId })).catch(
      (error) => {
        if (!isKafkaError(error, errorCodes.UNKNOWN_MEMBER_ID)) throw error;
      },
    );
  }

  #call<Result>(connections: Connections, call: (broker: GroupBroker) => Promise<Result>): Promise<Result> {
    const { group } = this.#options;
    return retrying(async () => call(await connections.broker(await this.#cluster.coordinator('group', group))), {
      deadlineMs: outageMsMax,
      signal: this.#cluster.signal,
      onRetry: () => this.#cluster.forgetCoordinator('group', group),
    });
  }

  #explain(error: unknown): Error {
    const { group, sessionTimeoutMs } = this.#options;
    if (isKafkaError(error, errorCodes.INVALID_SESSION_TIMEOUT)) {
      const remedy =
        "keep it within the broker's group.min.session.timeout.ms (6s by default) and group.max.session.timeout.ms";
      return new StillwellError(
        'INVALID_SETTING',
        `Kafka refuses a --session-timeout of ${sessionTimeoutMs}ms; ${remedy}`,
      );
    }
    if (isKafkaError(error, errorCodes.INCONSISTENT_GROUP_PROTOCOL)) {
      return new StillwellError(
        'INVALID_SETTING',
        `the consumer group ${group} belongs to another program; pass another --app-id`,
      );
    }
    return refusal(error, `let this instance into the consumer group ${group}`) as Error;
  }
}

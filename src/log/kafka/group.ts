import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf, StillwellError } from '../../model/errors.ts';
import type { Group, GroupDescription, GroupOptions } from '../group.ts';
import type { KafkaCluster } from './cluster.ts';
import type { Connections } from './connections.ts';
import {
  assignmentData,
  descriptionOf,
  encodeAssignment,
  encodeSubscription,
  protocolName,
  subscriptionData,
} from './group-protocol.ts';
import {
  describeGroupApi,
  heartbeatApi,
  type Joined,
  joinGroupApi,
  leaveGroupApi,
  syncGroupApi,
} from './group-requests.ts';
import { Stay } from './group-stay.ts';
import { check, errorCodes, isKafkaError } from './kafka-error.ts';
import { refusal } from './refusal.ts';
import { outageMsMax, retrying, silenceMsMax } from './retry.ts';
import type { Api } from './wire.ts';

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
  /** So do heartbeats, which nothing may hold up. */
  readonly #beats: Connections;
  readonly #calls: Connections;
  readonly #leaving = new AbortController();
  readonly #signal: AbortSignal;
  #stay: Stay | undefined;
  #enrolling: Promise<unknown> | undefined;
  #isJoining = false;
  #mustJoin = true;
  #wake = (): void => {};
  #leaseEndsAt = 0;
  #stableAt = 0;
  /** The coordinator that has shown that it knows the member, with no failure since. */
  #provenBy: number | undefined;

  constructor(cluster: KafkaCluster, options: GroupOptions) {
    this.#cluster = cluster;
    this.#options = options;
    this.#rebalanceTimeoutMs = Math.max(options.sessionTimeoutMs, rebalanceTimeoutMsMin);
    this.#joins = cluster.connections();
    this.#beats = cluster.connections();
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

  async checkIn(): Promise<boolean> {
    const { group } = this.#options;
    const stay = this.#stay;
    if (stay === undefined || stay.isOver || stay.generation < 0) return false;
    const { generation } = stay;
    const sentAt = performance.now();
    try {
      const isMember = await this.#beat(stay, generation);
      if (isMember) this.#renewLease(sentAt, true);
      return isMember;
    } catch (error) {
      this.#provenBy = undefined;
      const isRebalancing = isKafkaError(error, errorCodes.REBALANCE_IN_PROGRESS);
      if (isRebalancing) this.#renewLease(sentAt, false);
      if (isKafkaError(error, errorCodes.UNKNOWN_MEMBER_ID)) this.#expel(stay);
      else if (!isRebalancing && !isKafkaError(error, errorCodes.ILLEGAL_GENERATION)) {
        this.#cluster.logger.debug({ cause: messageOf(error) }, 'a heartbeat failed');
        this.#cluster.forgetCoordinator('group', group);
      } else if (!this.#isJoining && stay.generation === generation) this.rejoin();
      return isRebalancing;
    }
  }

  rejoin(): void {
    this.#mustJoin = true;
    this.#wake();
  }

  async describe(): Promise<GroupDescription> {
    const described = this.#retrying(() => this.#ask(this.#calls, describeGroupApi(this.#options.group)));
    return descriptionOf(await described.catch((error: unknown) => Promise.reject(this.#explain(error))));
  }

  async evict(memberId: string): Promise<void> {
    const api = leaveGroupApi({ group: this.#options.group, memberId });
    await this.#retrying(() => this.#ask(this.#calls, api, silenceMsMax, errorCodes.UNKNOWN_MEMBER_ID));
  }

  async leave(): Promise<void> {
    this.#leaving.abort(new StillwellError('CLOSED', 'the member has left its group'));
    this.#joins.close();
    this.#beats.close();
    // An id that is handed out and never used would hold up every rebalance until it expired.
    await this.#enrolling?.catch(() => {});
    if (this.#stay !== undefined) await this.evict(this.#stay.memberId);
  }

  async #keepJoined(): Promise<void> {
    for (let isFirst = true; !this.#signal.aborted; ) {
      try {
        if (isFirst) for (const memberId of this.#options.evictFirst(await this.describe())) await this.evict(memberId);
        isFirst = false;
        if (this.#mustJoin) await this.#retrying(() => this.#join());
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

  async #join(): Promise<void> {
    this.#signal.throwIfAborted();
    this.#isJoining = true;
    this.#mustJoin = false;
    try {
      const stay = this.#stay ?? (await this.#enrol());
      const timeoutMs = this.#rebalanceTimeoutMs + silenceMsMax;
      const { generation, leaderId, members } = await this.#ask(this.#joins, this.#joinApi(stay.memberId), timeoutMs);
      if (stay.isOver) return;
      const joined = members.map(({ memberId, subscription }) => ({ memberId, data: subscriptionData(subscription) }));
      const assignments = leaderId === stay.memberId ? [...this.#options.assign(joined)] : [];
      const encoded = assignments.map(([id, assignment]) => [id, encodeAssignment(assignment)] as const);
      const sentAt = performance.now();
      const { assignment } = await this.#ask(this.#joins, syncGroupApi(stay, generation, encoded), timeoutMs);
      if (stay.isOver) return;
      this.#renewLease(sentAt, true);
      stay.advance(generation);
      this.#options.onAssigned(stay, assignmentData(assignment));
    } finally {
      this.#isJoining = false;
    }
  }

  /** Learns its member id before the join that blocks, so that it can leave, or ask again, under that id. */
  #enrol(): Promise<Stay> {
    const asked = this.#ask(this.#calls, this.#joinApi(''), silenceMsMax, errorCodes.MEMBER_ID_REQUIRED);
    const enrolled = asked.then(({ memberId }) => {
      this.#stay = new Stay(this.#options.group, memberId);
      return this.#stay;
    });
    this.#enrolling = enrolled;
    return enrolled;
  }

  #joinApi(memberId: string): Api<Joined> {
    const { group, topics, sessionTimeoutMs } = this.#options;
    const subscription = encodeSubscription(topics, memberId === '' ? new Uint8Array() : this.#options.joinData());
    const rebalanceTimeoutMs = this.#rebalanceTimeoutMs;
    return joinGroupApi(
      { group, memberId },
      { sessionTimeoutMs, rebalanceTimeoutMs, protocol: protocolName, subscription },
    );
  }

  async #keepBeating(): Promise<void> {
    for (;;) {
      await sleep(Math.min(this.#options.leaseMs / 4, heartbeatMsMax), undefined, { signal: this.#signal });
      await this.checkIn();
    }
  }

  /**
   * A coordinator that is still loading its groups answers every heartbeat with success, even an evicted member's. It
   * refuses a description, so after any break in contact the member must also find itself in one.
   */
  async #beat(stay: Stay, generation: number): Promise<boolean> {
    const { group, sessionTimeoutMs } = this.#options;
    // A silent socket is given up while the session still has time for another try.
    const timeoutMs = Math.ceil(sessionTimeoutMs / 3);
    const nodeId = await this.#cluster.coordinator('group', group);
    check((await this.#beats.send(nodeId, heartbeatApi(stay, generation), timeoutMs)).code);
    if (this.#provenBy === nodeId && this.holdsLease()) return true;
    const { code, members } = await this.#beats.send(nodeId, describeGroupApi(group), timeoutMs);
    check(code);
    const isMember = members.some(({ memberId }) => memberId === stay.memberId);
    this.#provenBy = isMember ? nodeId : undefined;
    return isMember;
  }

  /** The coordinator's clock starts no earlier than the sending. It also drops whoever misses a rebalance. */
  #renewLease(sentAt: number, isStable: boolean): void {
    if (isStable) this.#stableAt = Math.max(this.#stableAt, sentAt);
    const endsAt = Math.min(sentAt + this.#options.leaseMs, this.#stableAt + this.#rebalanceTimeoutMs);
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

  /** One attempt. It throws at any error code but the one expected. */
  async #ask<Response extends { readonly code: number }>(
    connections: Connections,
    api: Api<Response>,
    timeoutMs = silenceMsMax,
    expected: number = errorCodes.NONE,
  ): Promise<Response> {
    const response = await connections.send(
      await this.#cluster.coordinator('group', this.#options.group),
      api,
      timeoutMs,
    );
    if (response.code !== expected) check(response.code);
    return response;
  }

  #retrying<Result>(attempt: () => Promise<Result>): Promise<Result> {
    const onRetry = () => this.#cluster.forgetCoordinator('group', this.#options.group);
    return retrying(attempt, { deadlineMs: outageMsMax, signal: this.#cluster.signal, onRetry });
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

import { randomUUID } from 'node:crypto';
import type { Assignment, Group, GroupDescription, JoinedMember, Membership } from '../log/group.ts';
import { messageOf, StillwellError } from '../model/errors.ts';
import { assignTasks } from './assignor.ts';
import { type Environment, writerIds } from './environment.ts';
import { type Host, HostMap } from './host-map.ts';
import { type AssignmentData, decodeData, encodeData, type MemberData, parseTaskId, shapesOf } from './member-data.ts';

export interface MemberHooks {
  /** The tasks that it runs, or is still handing over. */
  readonly held: () => string[];
  readonly local: () => string[];
  /** New tasks must not start before `fenced` resolves. */
  readonly onAssigned: (fenced: Promise<void>) => void;
  readonly onExpelled: () => void;
  readonly onHosts: () => void;
}

const refreshIntervalMsMin = 100;

/** This instance's place in the consumer group. */
export class Member {
  readonly #env: Environment;
  readonly #hooks: MemberHooks;
  readonly #group: Group;
  readonly #startedAtMs = Date.now();
  /** The members seen so far whose writers have not been fenced, by member id. */
  readonly #seen = new Map<string, Host>();
  /** The member id under which each earlier instance with this address was evicted, by its start. */
  readonly #twins = new Map<number, string>();
  #reported: readonly string[] = [];
  #refreshAt = 0;
  readonly incarnation: string = randomUUID();
  membership: Membership | undefined;
  assigned: ReadonlySet<string> = new Set();
  hosts = new HostMap();

  constructor(env: Environment, hooks: MemberHooks) {
    this.#env = env;
    this.#hooks = hooks;
    this.#group = env.log.join({
      group: env.plan.appId,
      topics: [...env.plan.inputs.keys()],
      sessionTimeoutMs: env.sessionTimeoutMs,
      // A member with this address is this instance before a crash, and would hold up the join until it expired.
      evictFirst: (before) => this.#newTwins(this.#see(before).hosts),
      joinData: () => this.#joinData(),
      assign,
      onAssigned: (membership, data) => this.#onAssigned(membership, decodeData(data)),
      onExpelled: () => {
        env.logger.warn({}, 'the group expelled this instance; it drops its uncommitted work and joins again');
        this.membership = undefined;
        this.assigned = new Set();
        hooks.onExpelled();
      },
      onFailed: env.fail,
    });
  }

  holdsLease(): boolean {
    return this.#group.holdsLease();
  }

  /** Starts the second round of a move, once every task that it must give up has been let go. */
  settle(): void {
    const isAssigned = (task: string): boolean => this.assigned.has(task);
    if (this.membership === undefined || this.#reported.every(isAssigned) || !this.#hooks.held().every(isAssigned))
      return;
    this.#reported = [];
    this.#group.rejoin();
  }

  /** For when an answer suggests that the map is out of date. */
  refresh(): void {
    if (performance.now() < this.#refreshAt) return;
    this.#refreshAt = Number.POSITIVE_INFINITY;
    this.#describe()
      .catch((error: unknown) => this.#env.logger.debug({ cause: messageOf(error) }, 'could not describe the group'))
      .finally(() => {
        this.#refreshAt = performance.now() + refreshIntervalMsMin;
      });
  }

  leave(): Promise<void> {
    this.membership = undefined;
    return this.#group.leave();
  }

  #joinData(): Uint8Array {
    const { plan, url } = this.#env;
    this.#reported = [...new Set([...this.assigned, ...this.#hooks.held()])].sort();
    return encodeData({
      url,
      incarnation: this.incarnation,
      writerIds: Object.values(writerIds(plan.appId, url)),
      startedAtMs: this.#startedAtMs,
      shapes: shapesOf(this.#env),
      owned: this.#reported,
      local: this.#hooks.local().filter((task) => !this.#reported.includes(task)),
    });
  }

  #onAssigned(membership: Membership, { active }: AssignmentData): void {
    const gains = active.some((task) => !this.assigned.has(task));
    if (gains || active.length !== this.assigned.size) {
      this.#env.logger.info({ tasks: active.length }, 'assigned');
      this.#env.logger.debug({ tasks: active }, 'the tasks of this instance');
    }
    this.membership = membership;
    this.assigned = new Set(active);
    // The generation already keeps a departed member from committing, so a failure here only costs its timeout.
    const fenced = this.#fenceDeparted(membership, gains).catch((error: unknown) =>
      this.#env.logger.warn({ cause: messageOf(error) }, 'could not fence the departed members'),
    );
    this.#hooks.onAssigned(fenced);
    this.settle();
  }

  /** Aborts the transactions that departed members left open, which would block every reader. */
  async #fenceDeparted({ memberId }: Membership, gains: boolean): Promise<void> {
    const present = (await this.#describe()).members.map((member) => member.memberId).sort();
    const inUse = new Set([this.#env.url, ...present.map((id) => this.#seen.get(id)?.url)]);
    const departed = [...this.#seen.values()].filter(({ id }) => !present.includes(id));
    for (const { id } of departed) this.#seen.delete(id);
    if (!gains && present[0] !== memberId) return;
    const writers = departed.filter(({ url }) => !inUse.has(url)).flatMap((host) => host.writerIds);
    await Promise.all(writers.map((id) => this.#env.log.claim(id)));
    if (writers.length > 0) this.#env.logger.info({ writers }, 'fenced the writers of departed members');
  }

  async #describe(): Promise<GroupDescription> {
    const group = await this.#group.describe();
    if (!group.stable) return group;
    this.hosts = this.#see(group);
    this.#hooks.onHosts();
    // One that crashed during a rebalance could not be recognised before the first join.
    const earlier = this.hosts.hosts.filter(({ startedAtMs }) => startedAtMs < this.#startedAtMs);
    await Promise.all(this.#newTwins(earlier).map((id) => this.#group.evict(id)));
    return group;
  }

  /** Gives the members with this address that are to be evicted. One that comes back is alive, and was here first. */
  #newTwins(hosts: readonly Host[]): string[] {
    const { url, fail } = this.#env;
    return hosts.flatMap(({ id, startedAtMs, ...host }) => {
      if (host.url !== url || this.#twins.get(startedAtMs) === id) return [];
      if (this.#twins.has(startedAtMs)) {
        fail(
          new StillwellError(
            'INVALID_SETTING',
            `another instance also advertises ${url}; give each its own --advertise`,
          ),
        );
        return [];
      }
      this.#twins.set(startedAtMs, id);
      return [id];
    });
  }

  #see(group: GroupDescription): HostMap {
    const map = new HostMap(group);
    for (const host of map.hosts) this.#seen.set(host.id, host);
    return map;
  }
}

function assign(joined: readonly JoinedMember[]): Map<string, Assignment> {
  const members = new Map(joined.map(({ memberId, data }) => [memberId, decodeData<MemberData>(data)]));
  const assignments = [...assignTasks(members)].map(([id, active]): [string, Assignment] => {
    const partitions = active.map(parseTaskId).flatMap(({ name, partition }) => {
      const topics = members.get(id)?.shapes.find((shape) => shape.name === name)?.topics ?? [];
      return topics.filter(([, count]) => partition < count).map(([topic]) => ({ topic, partition }));
    });
    return [id, { partitions, data: encodeData({ active }) }];
  });
  return new Map(assignments);
}

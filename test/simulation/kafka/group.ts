import { errorCodes as codes } from '../../../src/log/kafka/kafka-error.ts';
import { GroupOffsets } from './group-offsets.ts';

const nothing = Buffer.alloc(0);
const joinRefusal = (code, memberId = '') => [code, -1, '', '', memberId, []];

/** The coordinator of one classic group. A member's `onJoined` or `onSynced` is a request that awaits its answer. */
export class Group {
  #broker;
  /** Ids that were handed out and have not joined yet. They hold a rebalance up. */
  #invited = new Map();
  #rebalanceTimeout;
  #leaderId;
  #stored = { generation: 0, members: [] };
  offsets = new GroupOffsets();
  members = new Map();
  state = 'Empty';
  generation = 0;

  constructor(broker) {
    this.#broker = broker;
  }

  join(id, terms, reply) {
    const { clock, dice } = this.#broker;
    if (id === '') {
      const invited = `${terms.client}-${dice.below(36 ** 4).toString(36)}`;
      const expiry = clock.after(terms.sessionTimeoutMs, () => this.leave(invited, 'never joined'));
      this.#invited.set(invited, expiry);
      return reply(joinRefusal(codes.MEMBER_ID_REQUIRED, invited));
    }
    clock.cancel(this.#invited.get(id));
    if (this.#invited.delete(id)) this.members.set(id, { id, assignment: nothing });
    const member = this.members.get(id);
    if (member === undefined) return reply(joinRefusal(codes.UNKNOWN_MEMBER_ID));
    const isIdle = this.state === 'CompletingRebalance' || (this.state === 'Stable' && id !== this.#leaderId);
    if (isIdle && member.subscription?.equals(terms.subscription)) return reply(this.#joined(member));
    Object.assign(member, terms, { onJoined: reply });
    this.#rebalance();
  }

  sync(id, generation, assignments, reply) {
    const code = this.check(id, generation) || (this.state === 'PreparingRebalance' && codes.REBALANCE_IN_PROGRESS);
    if (code) return reply([code, nothing]);
    this.members.get(id).onSynced = reply;
    if (this.state === 'CompletingRebalance') {
      if (id !== this.#leaderId) return;
      for (const member of this.members.values()) member.assignment = assignments.get(member.id) ?? nothing;
      this.#settle('Stable');
    }
    this.#answerSyncs(codes.NONE);
  }

  heartbeat(id, generation) {
    const code = this.check(id, generation);
    if (code) return code;
    this.#renew(this.members.get(id));
    return this.state === 'PreparingRebalance' ? codes.REBALANCE_IN_PROGRESS : codes.NONE;
  }

  check(id, generation) {
    if (!this.members.has(id)) return codes.UNKNOWN_MEMBER_ID;
    return generation === this.generation ? codes.NONE : codes.ILLEGAL_GENERATION;
  }

  leave(id, why) {
    const member = this.members.get(id);
    this.#broker.clock.cancel(member?.session ?? this.#invited.get(id));
    if (!this.members.delete(id) && !this.#invited.delete(id)) return codes.UNKNOWN_MEMBER_ID;
    this.#broker.observer.onGroup?.(`${id} ${why}`);
    member?.onJoined?.(joinRefusal(codes.UNKNOWN_MEMBER_ID));
    member?.onSynced?.([codes.UNKNOWN_MEMBER_ID, nothing]);
    if (member !== undefined || this.state === 'PreparingRebalance') this.#rebalance();
    return codes.NONE;
  }

  describe() {
    const shown = (value, otherwise = nothing) => (this.state === 'Stable' ? value : otherwise);
    const members = [...this.members.values()];
    const rows = members.map((it) => [it.id, it.client, '', shown(it.subscription), shown(it.assignment)]);
    return [this.state, 'consumer', shown(members[0]?.protocol, ''), rows];
  }

  /** While no coordinator runs, no session expires. */
  unload() {
    const timers = [...this.members.values()].map(({ session }) => session);
    for (const timer of [...timers, ...this.#invited.values(), this.#rebalanceTimeout])
      this.#broker.clock.cancel(timer);
    this.#invited.clear();
  }

  /** A coordinator stores a group only when a rebalance ends, so its successor knows nothing of one under way. */
  load() {
    const { generation, leaderId, members } = this.#stored;
    this.members = new Map(members.map((member) => [member.id, { ...member }]));
    [this.state, this.generation, this.#leaderId] = [members.length > 0 ? 'Stable' : 'Empty', generation, leaderId];
    for (const member of this.members.values()) this.#renew(member);
  }

  #rebalance() {
    const members = [...this.members.values()];
    if (this.state !== 'PreparingRebalance') {
      this.state = 'PreparingRebalance';
      this.#broker.observer.onGroup?.('rebalances');
      this.#answerSyncs(codes.REBALANCE_IN_PROGRESS);
      this.#limit((member) => !member.onJoined);
    }
    if (this.#invited.size > 0 || !members.every(({ onJoined }) => onJoined)) return;
    this.generation++;
    if (members.length === 0) return this.#settle('Empty');
    this.state = 'CompletingRebalance';
    this.#limit((member) => !member.onSynced);
    if (!this.members.has(this.#leaderId)) this.#leaderId = members[0].id;
    for (const member of members) this.#answer(member, 'onJoined', this.#joined(member));
  }

  /** Each half of a rebalance goes on without those who have not answered in time. */
  #limit(isLate) {
    const members = () => [...this.members.values()];
    this.#broker.clock.cancel(this.#rebalanceTimeout);
    this.#rebalanceTimeout = this.#broker.clock.after(
      Math.max(0, ...members().map(({ rebalanceTimeoutMs }) => rebalanceTimeoutMs)),
      () => {
        const late = [...this.#invited.keys(), ...members().flatMap((member) => (isLate(member) ? member.id : []))];
        for (const id of late) this.leave(id, 'missed the rebalance');
      },
    );
  }

  #settle(state) {
    this.state = state;
    this.#broker.clock.cancel(this.#rebalanceTimeout);
    const members = [...this.members.values()].map((member) => ({ ...member, onSynced: undefined }));
    this.#stored = { generation: this.generation, leaderId: this.#leaderId, members };
    this.#broker.observer.onGroup?.(`generation ${this.generation}: ${[...this.members.keys()].join(' ') || 'empty'}`);
  }

  #joined({ id, protocol }) {
    const told = id === this.#leaderId ? [...this.members.values()] : [];
    return [codes.NONE, this.generation, protocol, this.#leaderId, id, told.map((it) => [it.id, it.subscription])];
  }

  #answerSyncs(code) {
    for (const member of this.members.values())
      if (member.onSynced) this.#answer(member, 'onSynced', [code, code ? nothing : member.assignment]);
  }

  #answer(member, request, response) {
    member[request](response);
    member[request] = undefined;
    this.#renew(member);
  }

  /** A member that waits for an answer does not expire. */
  #renew(member) {
    this.#broker.clock.cancel(member.session);
    member.session = this.#broker.clock.after(member.sessionTimeoutMs, () => {
      if (!member.onJoined && !member.onSynced) this.leave(member.id, 'timed out');
    });
  }
}

import type { Api } from './wire.ts';

export interface MemberOf {
  readonly group: string;
  /** Empty to ask for one, which comes with MEMBER_ID_REQUIRED (KIP-394). */
  readonly memberId: string;
}

export interface JoinTerms {
  readonly sessionTimeoutMs: number;
  readonly rebalanceTimeoutMs: number;
  readonly protocol: string;
  readonly subscription: Uint8Array;
}

export interface Joined {
  readonly code: number;
  readonly generation: number;
  readonly protocol: string;
  readonly leaderId: string;
  readonly memberId: string;
  /** Only the leader is told. */
  readonly members: readonly { readonly memberId: string; readonly subscription: Buffer }[];
}

export interface Described {
  readonly code: number;
  readonly state: string;
  readonly protocol: string;
  readonly members: readonly {
    readonly memberId: string;
    readonly subscription: Buffer;
    readonly assignment: Buffer;
  }[];
}

export function joinGroupApi({ group, memberId }: MemberOf, terms: JoinTerms): Api<Joined> {
  return {
    key: 11,
    version: 4,
    name: 'JoinGroup',
    flexible: false,
    body(w) {
      w.string(group).int32(terms.sessionTimeoutMs).int32(terms.rebalanceTimeoutMs).string(memberId).string('consumer');
      w.array([terms], ({ protocol, subscription }) => w.string(protocol).bytes(subscription));
    },
    read: (r) => ({
      code: r.throttle().int16(),
      generation: r.int32(),
      protocol: r.string(),
      leaderId: r.string(),
      memberId: r.string(),
      members: r.array(() => ({ memberId: r.string(), subscription: r.bytes() })),
    }),
  };
}

export function syncGroupApi(
  { group, memberId }: MemberOf,
  generation: number,
  assignments: readonly (readonly [memberId: string, assignment: Uint8Array])[],
): Api<{ code: number; assignment: Buffer }> {
  return {
    key: 14,
    version: 2,
    name: 'SyncGroup',
    flexible: false,
    body(w) {
      w.string(group).int32(generation).string(memberId);
      w.array(assignments, ([id, assignment]) => w.string(id).bytes(assignment));
    },
    read: (r) => ({ code: r.throttle().int16(), assignment: r.bytes() }),
  };
}

export function heartbeatApi({ group, memberId }: MemberOf, generation: number): Api<{ code: number }> {
  return {
    key: 12,
    version: 2,
    name: 'Heartbeat',
    flexible: false,
    body: (w) => w.string(group).int32(generation).string(memberId),
    read: (r) => ({ code: r.throttle().int16() }),
  };
}

export function leaveGroupApi({ group, memberId }: MemberOf): Api<{ code: number }> {
  return {
    key: 13,
    version: 2,
    name: 'LeaveGroup',
    flexible: false,
    body: (w) => w.string(group).string(memberId),
    read: (r) => ({ code: r.throttle().int16() }),
  };
}

export function describeGroupApi(group: string): Api<Described> {
  return {
    key: 15,
    version: 2,
    name: 'DescribeGroups',
    flexible: false,
    body: (w) => w.array([group], (name) => w.string(name)),
    read(r) {
      r.throttle().int32(); // One group
      const code = r.int16();
      r.string(); // Its name
      const state = r.string();
      r.string(); // Protocol type
      const protocol = r.string();
      const members = r.array(() => {
        const memberId = r.string();
        r.string(); // Client id
        r.string(); // Host
        return { memberId, subscription: r.bytes(), assignment: r.bytes() };
      });
      return { code, state, protocol, members };
    },
  };
}

import type { TopicPartition } from '../model/record.ts';

/** One unbroken stay in a group. A member that was expelled and joins again has a new one. */
export interface Membership {
  readonly group: string;
  readonly memberId: string;
}

export interface Assignment {
  /** What Kafka's own tools show for the member. */
  readonly partitions: readonly TopicPartition[];
  readonly data: Uint8Array;
}

export interface JoinedMember {
  readonly memberId: string;
  readonly data: Uint8Array;
}

/** While the group rebalances, Kafka tells only who its members are. */
export type GroupDescription =
  | { readonly stable: true; readonly members: readonly (JoinedMember & { readonly assignment: Uint8Array })[] }
  | { readonly stable: false; readonly members: readonly { readonly memberId: string }[] };

export interface GroupOptions {
  readonly group: string;
  readonly topics: readonly string[];
  readonly sessionTimeoutMs: number;
  /** How long an answered heartbeat vouches for the member. Whoever evicts a live one must allow for it. */
  readonly leaseMs: number;
  /** Called once, with the group as it stands before the first join. Gives the members to evict. */
  evictFirst(before: GroupDescription): readonly string[];
  /** Called for each join. */
  joinData(): Uint8Array;
  /** Called on the group's leader. Gives an assignment for each member id. */
  assign(members: readonly JoinedMember[]): Map<string, Assignment>;
  onAssigned(member: Membership, data: Uint8Array): void;
  /** The member was expelled: it owns nothing now, and joins again by itself. */
  onExpelled(): void;
  /** Joining cannot succeed, and the member has given up. */
  onFailed(error: Error): void;
}

export interface Group {
  /** Whether the group cannot yet have given this member's work to another. */
  holdsLease(): boolean;
  /** Sends a heartbeat now, which also tells of a rebalance. Says whether the group still has this member. */
  checkIn(): Promise<boolean>;
  /** Joins again with new data, which starts a rebalance. */
  rejoin(): void;
  /** It goes on working after `leave`. */
  describe(): Promise<GroupDescription>;
  /** Removes another member. One that is alive joins again, under a new id. */
  evict(memberId: string): Promise<void>;
  leave(): Promise<void>;
}

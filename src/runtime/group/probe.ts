import type { Peer, Peers } from '../../peers/peer.ts';

/** What a process says when it is asked whether it lives. */
export interface Presence {
  /** The id under which it thinks that it is in the group. */
  readonly memberId: string | null;
}

/** `regroup` tells it of a rebalance, which it would otherwise learn of at its next heartbeat. */
export function probe(peers: Peers, peer: Peer, regroup = false): Promise<Presence> {
  return peers.probe(peer, { kind: 'probe', regroup }) as Promise<Presence>;
}

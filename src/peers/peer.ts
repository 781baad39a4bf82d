/** Another instance's process. */
export interface Peer {
  readonly url: string;
  /** Only that process answers to it, and not a later one at its address. */
  readonly incarnation: string;
}

/** The process has ended: nothing listens at its address, or another process does. */
export class PeerGone extends Error {}

/** How an instance reaches the others. A call rejects with `PeerGone`, or with any error when it cannot tell. */
export interface Peers {
  ask(peer: Peer, question: unknown): Promise<unknown>;
  /** Like `ask`, but it waits behind no other question. */
  probe(peer: Peer, question: unknown): Promise<unknown>;
}

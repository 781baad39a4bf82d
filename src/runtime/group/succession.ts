import type { GroupDescription } from '../../log/group.ts';
import { messageOf } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { PeerGone } from '../../peers/peer.ts';
import { type Environment, leaseMsOf, writerIds } from '../environment.ts';
import { pause, within } from '../patience.ts';
import type { Host } from './host-map.ts';
import { probe } from './probe.ts';

/** Makes sure that the members that have left the group can neither commit nor pass for active any more. */
export class Succession {
  readonly #env: Environment;
  readonly #signal: AbortSignal;
  /** The members seen so far, by id. Of one seen only during a rebalance, nothing else is known. */
  readonly #seen = new Map<string, Host | undefined>();
  /** Until then, a member that was evicted before this one came may still hold its lease. */
  #newUntil = 0;
  hasSeenOthers = false;

  constructor(env: Environment, signal: AbortSignal) {
    this.#env = env;
    this.#signal = signal;
  }

  /** This instance has entered the group. */
  begin(): void {
    this.#newUntil = performance.now() + leaseMsOf(this.#env);
  }

  see({ members }: GroupDescription, hosts: readonly Host[]): void {
    for (const { memberId } of members) if (!this.#seen.has(memberId)) this.#seen.set(memberId, undefined);
    for (const host of hosts) this.#seen.set(host.id, host);
    this.hasSeenOthers ||= members.length > 1;
  }

  /** Resolves once those that are not in this group any more are out of the way. */
  async settle({ members }: GroupDescription, fence: boolean): Promise<void> {
    const present = new Set(members.map(({ memberId }) => memberId));
    const departed = [...this.#seen].filter(([id]) => !present.has(id));
    for (const [id] of departed) this.#seen.delete(id);
    await Promise.all(
      departed.map(async ([, host]) => {
        if (host === undefined) return this.outlastUnknown();
        // Whoever knows of an eviction keeps its tasks for a lease, but a crash takes that knowledge with it.
        const mayHaveKnown = !host.isLeaving && (host.knewOthers || host.url !== this.#env.url);
        const inherited = pause(mayHaveKnown ? Math.max(this.#newUntil - performance.now(), 0) : 0, this.#signal);
        // This instance's predecessor, which it fenced when it started.
        if (host.url === this.#env.url) return inherited;
        const { tasks, writes } = writerIds(this.#env.plan.appId, host.url);
        const [isAlive] = await Promise.all([this.#outlastLease(host), fence && this.#fence(host, tasks), inherited]);
        // An open write only holds up later input, so no task waits for this.
        if (fence) (isAlive ? this.#fenceOnceDrained(host, writes) : this.#fence(host, writes)).catch(() => {});
      }),
    );
  }

  /** For when a member that this one never saw may just have been evicted. */
  outlastUnknown(): Promise<void> {
    return pause(leaseMsOf(this.#env), this.#signal);
  }

  /** Waits until it has ended, or knows that it is out, or its lease is over. Says whether it answered. */
  async #outlastLease(host: Host): Promise<boolean> {
    const endsAt = performance.now() + host.leaseMs;
    const asked = probe(this.#env.peers, host).then(
      ({ memberId }) => (memberId === host.id ? 'unaware' : 'out'),
      (error: unknown) => (error instanceof PeerGone ? 'gone' : 'unaware'),
    );
    const state = await within(asked, host.leaseMs, () => 'unaware');
    if (state === 'unaware') await pause(Math.max(endsAt - performance.now(), 0), this.#signal);
    return state === 'out';
  }

  /** One that has left of its own accord may still be answering writes. */
  async #fenceOnceDrained(host: Host, writerId: string): Promise<void> {
    await pause(limits.drainMsMax, this.#signal);
    await this.#fence(host, writerId);
  }

  /** Aborts a transaction that it left open, which would block every reader. */
  async #fence({ url }: Host, writerId: string): Promise<void> {
    const { log, logger } = this.#env;
    // One that is back, or its successor, has claimed the id itself.
    if ([...this.#seen.values()].some((host) => host?.url === url)) return;
    try {
      await log.claim(writerId);
      logger.info({ writer: writerId }, 'fenced a writer of a departed member');
    } catch (error) {
      // The generation already keeps it from committing, so this only costs the transaction's timeout.
      if (!this.#signal.aborted) logger.warn({ cause: messageOf(error) }, 'could not fence a departed member');
    }
  }
}

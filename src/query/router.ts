import { StillwellError } from '../model/errors.ts';
import type { Peer } from '../peers/peer.ts';
import type { StorePlan } from '../plan/plan.ts';
import { pollDelayMs } from '../runtime/barriers.ts';
import type { Host } from '../runtime/group/host-map.ts';
import { within } from '../runtime/patience.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { answerPeer } from './answer-peer.ts';
import { forward, forwardMsMin, noAnswer } from './forward.ts';
import { askGlobal } from './global-reads.ts';
import { answerLocally } from './local-copy.ts';
import { localStatuses } from './local-status.ts';
import type { Answer, Question, Rows, TaskStatus } from './questions.ts';
import type { ReadTerms } from './read-terms.ts';
import { askAnyCopy } from './stale-copies.ts';

const statusMsMax = 1000;
/** While a forward is out, the read looks this often whether its partition has moved. */
const lookMs = 100;

interface Forward {
  readonly to: Host;
  readonly answer: Promise<Answer>;
}

/** Takes a question to its partition's owner, or while there is none, to another copy. */
export class Router {
  readonly #runtime: Runtime;
  /** How long a read waits for an owner before it takes a stale answer. A hand-off or a crash is over sooner. */
  readonly #patienceMs: number;
  /** When each partition last gave a stale answer. While that goes on, reads do not each wait again. */
  readonly #staleAt = new Map<string, number>();
  #isClosed = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#patienceMs = runtime.env.silenceTimeoutMs / 4;
  }

  /** Asks until someone knows, or throws UNAVAILABLE at the deadline. */
  async ask(store: StorePlan, question: Question, { deadline, maxLag }: ReadTerms): Promise<Rows> {
    const runtime = this.#runtime;
    const global = runtime.globals.copies.get(store.name);
    if (global !== undefined) return askGlobal(runtime, global, question, deadline);
    const place = `${question.partition} of store ${store.name}`;
    const ofOwner = { ...question, fresh: true };
    const startedAt = performance.now();
    const wasStale = startedAt - (this.#staleAt.get(place) ?? Number.NEGATIVE_INFINITY) < 2 * this.#patienceMs;
    let staleFrom = question.fresh ? Number.POSITIVE_INFINITY : startedAt + (wasStale ? 0 : this.#patienceMs);
    let out: Forward | undefined;
    for (let turn = 0; ; turn++) {
      let answer = answerLocally(runtime, store, ofOwner);
      const owner = this.#likelyOwner(store, question.partition, out?.to, turn);
      if (answer.kind === 'rows' || answer.isActive || owner === undefined) {
        out = undefined;
      } else {
        if (out?.to.incarnation !== owner.incarnation) out = this.#forward(owner, store, ofOwner, place);
        const heard = await within<Answer | undefined>(
          out.answer,
          turn === 0 && wasStale ? 0 : lookMs,
          () => undefined,
        );
        if (heard !== undefined) out = undefined;
        answer = heard ?? noAnswer(owner, 'the time was up');
      }
      if (answer.kind === 'rows') return answer;

      const now = performance.now();
      const isOver = now >= Math.max(deadline, out ? startedAt + forwardMsMin : 0) || this.#isClosed;
      if (answer.isActive) staleFrom = Math.max(staleFrom, now + this.#patienceMs);
      else if (!runtime.hostOf(store, question.partition)?.isOwned) runtime.member?.refresh();
      if (!question.fresh && !answer.isActive && (now >= staleFrom || isOver)) {
        const rows = await askAnyCopy(runtime, store, question, maxLag, Math.min(deadline - now, this.#patienceMs));
        if (rows?.stale && (!wasStale || this.#staleAt.has(place))) this.#staleAt.set(place, performance.now());
        if (rows !== undefined) return rows;
      }
      if (isOver) {
        throw new StillwellError(
          'UNAVAILABLE',
          `partition ${place} ${answer.reason}; try again, or pass a longer timeout`,
        );
      }
      if (out === undefined) await runtime.changed.wait(Math.min(pollDelayMs(startedAt), deadline - now));
    }
  }

  /** An instance's tasks; undefined when it cannot be reached. */
  async statusesOf(peer: Peer): Promise<TaskStatus[] | undefined> {
    if (peer.url === this.#runtime.env.url) return localStatuses(this.#runtime);
    const asked = this.#runtime.env.peers.ask(peer, { kind: 'status' }) as Promise<TaskStatus[] | undefined>;
    return within(asked, statusMsMax, () => undefined).catch(() => undefined);
  }

  answerPeer(request: unknown): { answers: unknown[] } {
    return answerPeer(this.#runtime, request);
  }

  close(): void {
    this.#isClosed = true;
  }

  /** Another instance that may be the owner. Cut off from the group, this one cannot know, and tries each copy in turn. */
  #likelyOwner(store: StorePlan, partition: number, awaited: Host | undefined, turn: number): Host | undefined {
    const { member, env } = this.#runtime;
    if (member === undefined) return undefined;
    const { active, standbys } = member.hosts.copiesOf(store.name, partition);
    const isInTouch = member.holdsLease() || member.membership === undefined;
    const others = [active ?? [], isInTouch ? [] : standbys].flat().filter(({ url }) => url !== env.url);
    return awaited && others.includes(awaited) ? awaited : others[turn % others.length];
  }

  #forward(to: Host, store: StorePlan, question: Question, place: string): Forward {
    const answer = forward(this.#runtime, to, store, question).then((heard) => {
      // Even if the read has not waited for it, the owner is back.
      if (heard.kind === 'rows' || heard.isActive) this.#staleAt.delete(place);
      return heard;
    });
    return { to, answer };
  }
}

import { messageOf, StillwellError } from '../model/errors.ts';
import type { Peer } from '../peers/peer.ts';
import type { StorePlan } from '../plan/plan.ts';
import { pollDelayMs } from '../runtime/barriers.ts';
import { within } from '../runtime/patience.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { askGlobal } from './global-reads.ts';
import { answerLocally } from './local-copy.ts';
import { localStatuses } from './local-status.ts';
import {
  type Answer,
  addressed,
  fromWire,
  peerRequest,
  type Question,
  type Rows,
  type TaskStatus,
  toWire,
  unknown,
} from './questions.ts';

/** A forward gets this long even when the read will not wait, or `timeout=0` would fail on every other instance. */
const forwardMsMin = 250;
const statusMsMax = 1000;

/** Takes a question to its partition's owner, and answers those of other instances. */
export class Router {
  readonly #runtime: Runtime;
  #isClosed = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Asks until someone knows, or throws UNAVAILABLE at `deadline`, a time of `performance.now()`. */
  async ask(store: StorePlan, question: Question, deadline: number): Promise<Rows> {
    const runtime = this.#runtime;
    const global = runtime.globals.copies.get(store.name);
    if (global !== undefined) return askGlobal(runtime, global, question, deadline);
    for (const startedAt = performance.now(); ; ) {
      let answer = answerLocally(runtime, store, question);
      if (answer.kind === 'rows') return answer;
      const owner = runtime.member?.hosts.ownerOf(store.name, question.partition);
      if (owner !== undefined && owner.url !== runtime.env.url) {
        answer = await this.#forward(owner, store, question, deadline);
        if (answer.kind === 'rows') return answer;
      }
      const leftMs = deadline - performance.now();
      if (leftMs <= 0 || this.#isClosed) {
        const cause = `partition ${question.partition} of store ${store.name} ${answer.reason}`;
        throw new StillwellError('UNAVAILABLE', `${cause}; try again, or pass a longer timeout`);
      }
      if (runtime.hostOf(store, question.partition) === undefined) runtime.member?.refresh();
      await runtime.changed.wait(Math.min(pollDelayMs(startedAt), leftMs));
    }
  }

  /** An instance's tasks; undefined when it cannot be reached. */
  async statusesOf(peer: Peer): Promise<TaskStatus[] | undefined> {
    if (peer.url === this.#runtime.env.url) return localStatuses(this.#runtime);
    const asked = this.#runtime.env.peers.ask(peer, { kind: 'status' }) as Promise<TaskStatus[] | undefined>;
    return within(asked, statusMsMax, () => undefined).catch(() => undefined);
  }

  /** It never forwards again and never waits, so one slow question holds up no other in its request. */
  answerPeer(request: unknown): { answers: unknown[] } {
    const runtime = this.#runtime;
    if (!addressed.Check(request) || request.incarnation !== runtime.member?.incarnation) throw notAPeer();
    if (!peerRequest.Check(request)) {
      throw new StillwellError('BAD_REQUEST', 'the questions cannot be read; run one release on every instance');
    }
    const answers = request.questions.map((question): Answer | TaskStatus[] => {
      if (question.kind === 'status') return localStatuses(runtime);
      const store = runtime.env.plan.stores.get(question.store);
      if (store === undefined || !canAnswer(store, question))
        return unknown('is not in the version of the app that its owner runs');
      return toWire(answerLocally(runtime, store, question), store.value.textual);
    });
    return { answers };
  }

  close(): void {
    this.#isClosed = true;
  }

  async #forward(peer: Peer, store: StorePlan, question: Question, deadline: number): Promise<Answer> {
    const failed = (cause: string): Answer => ({
      kind: 'unknown',
      reason: `is on ${peer.url}, which gave no answer: ${cause}`,
    });
    try {
      const asked = this.#runtime.env.peers
        .ask(peer, question)
        .then((answer) => fromWire(answer as Answer, store.value.textual));
      return await within(asked, Math.max(deadline - performance.now(), forwardMsMin), () => failed('the time was up'));
    } catch (error) {
      return failed(messageOf(error));
    }
  }
}

/** Another version of the app may have a store of this name, but of another kind. */
function canAnswer({ kind, windows }: StorePlan, question: Question): boolean {
  if (kind === 'internal') return false;
  if (question.kind === 'range') return question.starts === undefined || windows !== undefined;
  if (question.select === undefined) return windows === undefined;
  return question.select.kind === 'windows' ? windows !== undefined : kind === 'versioned';
}

export function notAPeer(): StillwellError {
  return new StillwellError('NOT_A_PEER', 'this route serves only the other instances of this app; use /stores');
}

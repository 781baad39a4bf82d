import { messageOf } from '../model/errors.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { Host } from '../runtime/group/host-map.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { type Answer, fromWire, type Question, unknown } from './questions.ts';

/** A forward gets this long even when the read will not wait, or `timeout=0` would fail on every other instance. */
export const forwardMsMin = 250;

/** Asks another member. It never rejects: a failure is not knowing. */
export function forward({ env, member }: Runtime, host: Host, store: StorePlan, question: Question): Promise<Answer> {
  return env.peers
    .ask(host, question)
    .then((answer) => fromWire(answer, store))
    .catch((error: unknown) => {
      member?.suspect(host);
      return noAnswer(host, messageOf(error));
    });
}

export function noAnswer({ url }: Host, cause: string): Answer {
  return unknown(`is on ${url}, which gave no answer: ${cause}`);
}

import type { StorePlan } from '../plan/plan.ts';
import { describeLag } from '../runtime/barriers.ts';
import type { GlobalCopy } from '../runtime/global-copy.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Committed } from './committed.ts';
import { findKeys } from './find-keys.ts';
import { findRange } from './find-range.ts';
import { answerGlobal } from './global-reads.ts';
import { type Answer, type Question, unknown } from './questions.ts';

/** Answers from this instance's committed state, at once. Here lies the rule that a miss is never a guess. */
export function answerLocally(runtime: Runtime, store: StorePlan, question: Question): Answer {
  if (store.kind === 'global')
    return answerGlobal(runtime, runtime.globals.copies.get(store.name) as GlobalCopy, question);
  const hosted = runtime.hostOf(store, question.partition);
  if (hosted === undefined) return unknown('is moving between instances');
  const rows = hosted.replicas.get(store);
  // A restore after a doubtful commit replays one changelog at a time, so a store and its history may disagree.
  const isTorn = hosted.restoring.size > 0 && store.kind === 'versioned';
  if (rows === undefined || hosted.published === undefined || isTorn)
    return unknown('is being restored from its changelog');
  const unmet = hosted.firstUnmet(question.after);
  if (unmet !== undefined) {
    runtime.hurry();
    return unknown(`lags: ${hosted.task?.stopped?.message ?? describeLag(unmet)}`);
  }

  const aside = store.kind === 'versioned' ? runtime.env.plan.stores.get(store.aside?.name ?? '') : undefined;
  const copy: Committed = {
    spec: store,
    rows,
    history: aside && hosted.replicas.get(aside),
    registers: hosted.published.registers,
  };
  const { runs, horizon, claimsAbsence } =
    question.kind === 'keys' ? findKeys(copy, question) : findRange(copy, question);
  const stale = !runtime.isActive(hosted);
  if (stale && (question.fresh || claimsAbsence)) return unknown('has no confirmed active owner');
  if (!hosted.caughtUp.has(store)) {
    const stopped = hosted.task?.stopped;
    const isList = question.kind === 'range' || (question.select !== undefined && question.select.kind !== 'as-of');
    // A stopped task will not catch up, and its rows so far are what an operator needs to see.
    const isWithheld = claimsAbsence || (isList && stopped === undefined);
    if (isWithheld) return unknown(stopped?.message ?? 'is still working through the input that preceded it');
  }
  return { kind: 'rows', runs, horizon, stale, position: hosted.position, servedBy: runtime.env.url };
}

import type { Payload } from '../model/payload.ts';
import type { StorePlan } from '../plan/plan.ts';
import { describeLag } from '../runtime/barriers.ts';
import type { HostedTask } from '../runtime/hosted-task.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Replica } from '../state/replica.ts';
import type { Answer, FoundRow, KeysQuestion, Question, RangeQuestion, TaskStatus } from './questions.ts';

interface Found {
  readonly rows: FoundRow[];
  readonly more: boolean;
  /** Whether the answer also says that some key is not there. */
  readonly claimsAbsence: boolean;
}

/** Answers from this instance's committed state, at once. Here lies the rule that a miss is never a guess. */
export function answerLocally(runtime: Runtime, store: StorePlan, question: Question): Answer {
  const hosted = runtime.hostOf(store, question.partition);
  if (hosted === undefined) return unknown('is moving between instances');
  const replica = hosted.replicas.get(store);
  if (replica === undefined || hosted.published === undefined) return unknown('is being restored from its changelog');
  const unmet = hosted.firstUnmet(question.after);
  if (unmet !== undefined) {
    runtime.hurry();
    return unknown(`lags: ${hosted.task?.stopped?.message ?? describeLag(unmet)}`);
  }

  const { rows, more, claimsAbsence } =
    question.kind === 'keys' ? findKeys(replica, question) : findRange(replica, question);
  const stale = !runtime.isActive(hosted);
  if (stale && (question.fresh || claimsAbsence)) return unknown('has no confirmed active owner');
  if (!hosted.caughtUp.has(store)) {
    const stopped = hosted.task?.stopped;
    // A stopped task will not catch up, and its rows so far are what an operator needs to see.
    const isWithheld = question.kind === 'keys' ? claimsAbsence : stopped === undefined;
    if (isWithheld) return unknown(stopped?.message ?? 'is still working through the input that preceded it');
  }
  return { kind: 'rows', rows, more, stale, position: hosted.position, servedBy: runtime.env.url };
}

function unknown(reason: string): Answer {
  return { kind: 'unknown', reason };
}

function findKeys(replica: Replica, { keys, bytesMax }: KeysQuestion): Found {
  const rows: FoundRow[] = [];
  let bytes = 0;
  let looked = 0;
  for (const key of keys) {
    if (bytes > bytesMax) break;
    looked++;
    const row = replica.get(key);
    if (row?.value == null) continue;
    rows.push([key, row.value, row.timestamp]);
    bytes += row.value.length;
  }
  return { rows, more: looked < keys.length, claimsAbsence: rows.length < looked };
}

function findRange(replica: Replica, { range, rowsMax, bytesMax }: RangeQuestion): Found {
  const rows: FoundRow[] = [];
  let bytes = 0;
  for (const [key, { value, timestamp }] of replica.range(range)) {
    if (rows.length >= rowsMax || bytes > bytesMax) return { rows, more: true, claimsAbsence: false };
    rows.push([key, value as Payload, timestamp]);
    bytes += key.length + (value as Payload).length;
  }
  return { rows, more: false, claimsAbsence: false };
}

export function localStatuses(runtime: Runtime): TaskStatus[] {
  return [...runtime.tasks.values()]
    .filter(({ tenure }) => tenure !== 'closing')
    .map((hosted) => ({
      stores: hosted.subtopology.stores.map(({ name }) => name),
      partition: hosted.partition,
      ...conditionOf(hosted),
    }));
}

function conditionOf({
  task,
  published,
  restoring,
  replicas,
  caughtUp,
}: HostedTask): Pick<TaskStatus, 'state' | 'lag' | 'error'> {
  if (task === undefined) {
    const left = [...restoring].map(([store, { end }]) => end - (replicas.get(store)?.offset ?? 0));
    return { state: 'restoring', lag: left.length === 0 ? null : lagOf(left) };
  }
  const lag = lagOf(task.inputs.map(({ plan, queue }) => queue.stableEnd - (published?.offsets.get(plan.topic) ?? 0)));
  if (task.stopped !== undefined) return { state: 'stopped', lag, error: task.stopped.message };
  return { state: caughtUp.size < replicas.size ? 'catching-up' : 'running', lag };
}

function lagOf(gaps: readonly number[]): number | null {
  const lag = gaps.reduce((sum, gap) => sum + Math.max(gap, 0), 0);
  return Number.isFinite(lag) ? lag : null;
}

import type { StorePlan } from '../plan/plan.ts';
import { within } from '../runtime/patience.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { forward, forwardMsMin } from './forward.ts';
import { answerLocally } from './local-copy.ts';
import type { Question, Rows } from './questions.ts';

/** Asks every copy of a partition, this instance's first, for what it has. Gives the first that knows. */
export async function askAnyCopy(
  runtime: Runtime,
  store: StorePlan,
  asked: Question,
  maxLag: number | undefined,
  waitMs: number,
): Promise<Rows | undefined> {
  const { env, member } = runtime;
  const timeoutMs = Math.max(waitMs, forwardMsMin);
  let question = asked;
  if (maxLag !== undefined) {
    const ranges = env.log.ranges([{ topic: store.changelog, partition: asked.partition }]);
    const [range] = await within(ranges, timeoutMs, () => []).catch(() => []);
    if (range === undefined) return undefined;
    question = { ...asked, offsetMin: range.end - maxLag };
  }
  const local = answerLocally(runtime, store, question);
  if (local.kind === 'rows') return local;

  const { active, standbys = [] } = member?.hosts.copiesOf(store.name, asked.partition) ?? {};
  const others = [...(active ? [active] : []), ...standbys].filter(({ url }) => url !== env.url);
  const answers = others.map(async (host) => {
    const answer = await forward(runtime, host, store, question);
    return answer.kind === 'rows' ? answer : Promise.reject(answer);
  });
  return within<Rows | undefined>(Promise.any(answers), timeoutMs, () => undefined).catch(() => undefined);
}

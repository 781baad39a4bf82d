import { ancestorsOf, timeParentsOf } from '../../plan/graph.ts';
import type { Node } from '../../plan/nodes.ts';
import type { InputPlan } from '../../plan/plan.ts';
import type { Context } from '../context.ts';
import { inUse, isMarked, markHeaders } from './mark.ts';
import { holdOf, upstreamsOf } from './upstreams.ts';

/** Adds a chore for each marked topic that the task feeds. They come last, so that a mark follows all that it covers. */
export function sendMarks(context: Context): void {
  const { plan, topics } = context.setup;
  for (const target of plan.inputs.values()) {
    const isFed = context.inputs.some((input) => target.feeders.includes(input.plan.topic));
    if (isFed && isMarked(target, plan, topics)) sendMarksTo(context, target);
  }
}

function sendMarksTo(context: Context, target: InputPlan): void {
  const feeders = context.inputs.filter(({ plan }) => target.feeders.includes(plan.topic));
  const writer: Node = target.node.kind === 'repartition-in' ? target.node.from : target.node;
  const ancestors = ancestorsOf([writer], timeParentsOf);
  const timed = feeders.filter(({ plan }) => ancestors.has(plan.node));
  const upstreams = upstreamsOf(context).filter(({ input }) => timed.some(({ plan }) => plan === input));
  const inputTime = (): number => Math.min(Math.max(-1, ...timed.map(({ time }) => time.value)), holdOf(upstreams));
  const delays = [...ancestors].reverse().flatMap((node) => context.delays.get(node) ?? []);
  // It goes by the input, so that it moves on even while a filter leaves nothing to write.
  const time = (): number => delays.reduce((time, delay) => delay(time), inputTime());

  const used = inUse(context, target);
  const markedOffsets = context.registers.get(`marked-offsets:${target.topic}`, 0);
  const markedHeld = context.registers.get(`marked-held:${target.topic}`, 0);
  const offsetSum = (): number => feeders.reduce((sum, { queue }) => sum + queue.offset, 0);
  const held = (): number => Number(holdOf(upstreams) < Number.POSITIVE_INFINITY);
  const hasNews = (): boolean => used.value > 0 && (offsetSum() !== markedOffsets.value || held() !== markedHeld.value);
  const topic = context.outbox.topic(target.topic);
  let nextAtMs = 0;

  context.chores.push({
    owner: target.topic,
    wakeAtMs: () => (hasNews() ? nextAtMs : Number.POSITIVE_INFINITY),
    isDue: () => context.nowMs >= nextAtMs && hasNews(),
    step(): undefined {
      nextAtMs = context.nowMs + context.setup.markIntervalMs;
      markedOffsets.value = offsetSum();
      markedHeld.value = held();
      const headers = markHeaders({
        from: context.setup.partition,
        time: time(),
        offsets: Object.fromEntries(feeders.map(({ plan, queue }) => [plan.topic, queue.offset])),
        isHeld: markedHeld.value > 0,
      });
      for (let partition = 0; partition < topic.partitions; partition++) {
        topic.append(partition, null, null, context.nowMs, headers);
      }
    },
  });
}

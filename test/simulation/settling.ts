import { setTimeout as pause } from 'node:timers/promises';
import { appId } from './app.ts';
import { whyUnbalanced } from './oracle/balance.ts';
import { stores } from './oracle/model.ts';

/** Above a transaction's timeout, and a rebalance's after it. */
const settlingMsMax = 90_000;
const lookMs = 100;

/** Waits until `whyNot` gives no reason any more. A run in which that takes too long ends here. */
export async function until({ clock, violate }, whyNot) {
  const endsAt = clock.now + settlingMsMax;
  for (let why = await whyNot(); why; why = await whyNot()) {
    if (clock.now > endsAt) violate('settling', why);
    await pause(lookMs);
  }
}

export function whyUnformed({ processes, broker }) {
  const { state, members } = broker.group(appId);
  if (state !== 'Stable' || members.size !== processes.length) return `the group is ${state} with ${members.size}`;
  if (!processes.every(({ isReady }) => isReady)) return 'an instance is not ready';
}

export async function whyUnsettled(world, clients) {
  const { processes, history, plan, settings, hear } = world;
  if (whyUnformed(world)) return whyUnformed(world);
  if (clients.waiting > 0) return 'a request has no answer';
  if (!history.isAllProcessed) return 'some input is not processed';
  const sites = processes.map(({ site }) => site);
  for (const process of processes) {
    for (const { name } of stores) {
      const [error, partitions] = await hear((done) => process.call((it) => it.placement(plan.stores.get(name)), done));
      const why = error?.message ?? whyUnbalanced(partitions, sites, settings.standbys);
      if (why) return `of ${name}, by ${process.name}'s account, ${why}`;
    }
  }
}

/** A member that has not noticed a loss yet may still start a rebalance, so a calm must outlast a silence. */
export function whyRestless({ clock, groupChangedAt, settings }) {
  return clock.now < groupChangedAt + settings.silenceTimeoutMs + 500 && 'the group keeps changing';
}

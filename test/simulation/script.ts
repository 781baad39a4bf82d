import { setTimeout as pause } from 'node:timers/promises';
import { AimedFaults } from './aimed-faults.ts';
import { Clients } from './clients.ts';
import { commitSteps } from './commit-steps.ts';
import { show } from './oracle/model.ts';
import { until, whyRestless, whyUnformed, whyUnsettled } from './settling.ts';
import { startTraffic, writeBacklog } from './traffic.ts';

/** The course of every run: a backlog, faults under traffic, a calm, and the final count. */
export async function play(world) {
  const { clock, settings, sites, seed } = world;
  const [clients, faults, dice] = [new Clients(world), new AimedFaults(world), world.dice.faults];

  await writeBacklog(world, clients);
  for (const site of sites.slice(0, settings.instances)) clock.after(dice.between(0, 300), () => world.start(site));
  const traffic = startTraffic(world, clients);
  await pause(dice.between(300, 1500));
  await (seed % 5 === 0 && !world.onlyFault ? mishap : storm)(world, faults, dice, clients);
  await pause(500);
  world.steps.traps = [];
  while (clock.now <= faults.endsAt) await pause(100);
  await until(world, () => world.processes.some(({ isStopping }) => isStopping) && 'an instance does not stop');
  while (clock.now <= faults.endsAt) await pause(100);
  if (world.processes.length === 0) world.start(sites[0]);
  world.note('script', 'the faults are over');

  const overAt = clock.now;
  // The traffic goes on through the last takeover.
  await until(world, () => whyUnformed(world));
  await pause(settings.silenceTimeoutMs / 2);
  traffic.isOver = true;
  await until(world, async () => whyRestless(world) || (await whyUnsettled(world, clients)) || whyRestless(world));
  world.settlingMs = clock.now - overAt;
  world.note('script', 'the cluster has settled');

  for (const [store, rows] of world.history.conclude(clients.writes)) {
    for (const process of world.processes) {
      const asked = { store, consistency: 'active', now: true, timeoutMs: 2000 };
      const [error, page] = await world.hear((done) => clients.read(process, asked, done));
      const seen = error?.message ?? show(page.rows.map(({ key, value }) => [key, value]));
      if (seen !== show(rows))
        world.violate(error ? 'settling' : 'exactly once', `${store.name} ends as ${seen}, for ${show(rows)}`);
    }
  }
}

/** Faults that overlap. Requests may fail, but no answer may be wrong. */
async function storm({ seed }, faults, dice) {
  faults.crashInCommit(undefined, commitSteps[seed % commitSteps.length]);
  for (let left = 1 + dice.below(4); left > 0; left--) {
    await pause(dice.pick([20, 300, 2000]) * dice.between(0.2, 1.5));
    faults.strike();
  }
}

/** One fault or a rolling restart in a calm cluster, which must not show. */
async function mishap(world, faults, dice, clients) {
  await until(world, () => whyUnformed(world) || (world.clock.now < world.groupChangedAt + 600 && 'it rebalances'));
  clients.patienceMs = 2 * world.settings.silenceTimeoutMs;
  const kind = dice.pick(['crash', 'freeze', 'cutFromAll', 'stop', 'rolling restart']);
  world.note('script', 'from now on, no request to a sound instance may fail');
  world.count('runs in which no request may fail');
  if (kind !== 'rolling restart') {
    world.steps.trap(dice.pick(commitSteps), (process) => void faults[kind](process));
    return pause(1000);
  }
  world.count(kind);
  for (const process of world.processes) {
    world.note('FAULT', `${process.name} is told to stop`);
    await world.hear((done) => process.stop(done));
    await pause(dice.between(50, 500));
    world.start(process.site);
    await until(world, () => !process.site.process.isReady && 'an instance is not ready');
  }
}

import { Writes } from '../../src/ingest/writes.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { prepareTopics } from '../../src/runtime/layout.ts';
import { appId } from './app.ts';
import { Clients, recordsOf } from './clients.ts';
import { commitSteps } from './commit-steps.ts';
import { Faults } from './faults.ts';
import { openSimulatedLog } from './kafka/open-log.ts';
import { Link } from './kafka/socket.ts';
import { whyUnbalanced } from './oracle/balance.ts';
import { show, stores } from './oracle/model.ts';

/** Above a transaction's timeout, and a rebalance's after it. */
const settlingMsMax = 90_000;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The course of every run: a backlog, faults under traffic, a calm, and the final count. */
export async function play(world, actor) {
  const { clock, settings, sites, steps } = world;
  const [clients, faults, dice] = [new Clients(world), new Faults(world), world.dice.faults];
  /** Waits for a callback of another actor. */
  const hear = (start) => new Promise((resolve) => start((...args) => clock.after(0, () => resolve(args), actor)));

  await writeBacklog(world, clients, actor);
  for (const site of sites.slice(0, settings.instances)) clock.after(dice.between(0, 300), () => world.start(site));
  const traffic = startTraffic(world, clients);
  await pause(dice.between(300, 1500));
  faults.crashInCommit(undefined, commitSteps[world.seed % commitSteps.length]);
  for (let left = 1 + dice.below(4); left > 0; left--) {
    await pause(dice.pick([20, 300, 2000]) * dice.between(0.2, 1.5));
    faults.strike();
  }
  await pause(500);
  steps.traps = [];
  while (clock.now <= faults.endsAt || world.processes.some(({ isStopping }) => isStopping)) {
    if (clock.now > faults.endsAt + settlingMsMax) return world.violate('settling', 'an instance does not stop');
    await pause(100);
  }
  if (world.processes.length === 0) world.start(sites[0]);
  world.note('script', 'the faults are over');
  const overAt = clock.now;
  // The traffic goes on through the last takeover.
  while (whyUnformed(world) && clock.now < overAt + settlingMsMax) await pause(100);
  await pause(settings.silenceTimeoutMs / 2);
  traffic.isOver = true;

  // A member that has not noticed its loss yet may still start a rebalance, so the calm must outlast a silence.
  const calmMs = settings.silenceTimeoutMs + 500;
  for (let why = 'unchecked'; why !== undefined; ) {
    if (clock.now > overAt + settlingMsMax) return world.violate('settling', why);
    await pause(Math.max(world.groupChangedAt + calmMs - clock.now, 250));
    why = whyUnformed(world) ?? (await whyUnsettled(world, clients, hear));
    if (clock.now < world.groupChangedAt + calmMs) why = 'the group keeps changing';
    if (why) world.note('script', `not settled: ${why}`);
  }
  world.settlingMs = Math.max(world.groupChangedAt - overAt, 0);

  for (const [store, rows] of world.history.conclude(clients.writes)) {
    for (const process of world.processes) {
      const asked = { store, consistency: 'active', now: true, timeoutMs: 2000 };
      const [error, page] = await hear((done) => clients.read(process, asked, done));
      const seen = error?.message ?? show(page.rows.map(({ key, value }) => [key, value]));
      if (seen !== show(rows))
        world.violate(error ? 'settling' : 'exactly once', `${store.name} ends as ${seen}, for ${show(rows)}`);
    }
  }
}

async function writeBacklog({ broker, plan, judge }, clients, actor) {
  const log = await openSimulatedLog(new Link(broker, actor), silentLogger);
  const { topics } = await prepareTopics(plan, log);
  const writes = new Writes({ plan, log, topics, writerId: 'backlog' });
  judge.backlog = [clients.draft('clicks'), clients.draft('profiles')];
  await Promise.all(judge.backlog.map((write) => writes.produce(write.topic, recordsOf(write))));
  for (const write of judge.backlog) write.outcome = 'acknowledged';
  await log.close();
}

/** It thins out in a long run, whose time would otherwise go into waiting for one outage to end. */
function startTraffic(world, clients) {
  const { clock, dice } = world;
  const traffic = { isOver: false };
  const repeat = (meanMs, act) =>
    clock.after(dice.clients.between(0, 2 * meanMs) * (clock.now > 12_000 ? 5 : 1), () => {
      if (traffic.isOver) return;
      if (world.processes.length > 0) act(dice.clients.pick(world.processes));
      repeat(meanMs, act);
    });
  repeat(400, (process) => clients.write(process));
  repeat(120, (process) => clients.readAny(process));
  // Only a write just after a takeover, and a read from the former owner just after that, can show it to be behind.
  const soon = (act) => clock.after(0, () => traffic.isOver || world.processes.length === 0 || act());
  world.onEviction.add((evicted) =>
    soon(() => clients.write(world.processes.find((other) => other !== evicted) ?? evicted)),
  );
  world.history.onNewOwner = (store, key, formerOwner) => {
    const process = world.processes.find(({ name }) => name === formerOwner);
    if (process) soon(() => clients.read(process, { store, key, timeoutMs: 0 }));
  };
  return traffic;
}

function whyUnformed({ processes, broker }) {
  const { state, members } = broker.group(appId);
  if (state !== 'Stable' || members.size !== processes.length) return `the group is ${state} with ${members.size}`;
  if (!processes.every(({ isReady }) => isReady)) return 'an instance is not ready';
}

async function whyUnsettled({ processes, history, plan, settings }, clients, hear) {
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

import { Writes } from '../../src/ingest/writes.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { prepareTopics } from '../../src/runtime/layout.ts';
import { recordsOf } from './clients.ts';
import { openSimulatedLog } from './kafka/open-log.ts';
import { Link } from './kafka/socket.ts';

/** Input that precedes the first instance. */
export async function writeBacklog({ broker, plan, judge, script }, clients) {
  const log = await openSimulatedLog(new Link(broker, script), silentLogger);
  const { topics } = await prepareTopics(plan, log);
  const writes = new Writes({ plan, log, topics, writerId: 'backlog' });
  judge.backlog = [clients.draft('clicks'), clients.draft('profiles')];
  await Promise.all(judge.backlog.map((write) => writes.produce(write.topic, recordsOf(write))));
  for (const write of judge.backlog) write.outcome = 'acknowledged';
  await log.close();
}

/** It thins out in a long run, whose time would otherwise go into waiting for one outage to end. */
export function startTraffic(world, clients) {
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
    if (process) soon(() => clients.read(process, { store, key }));
  };
  return traffic;
}

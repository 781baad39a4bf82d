import { setImmediate as nextTurn } from 'node:timers/promises';
import { sabotages } from './sabotage.ts';
import { play } from './script.ts';
import { runVirtually } from './virtual-time.ts';
import { World } from './world.ts';

/** Some twenty times what a long run takes. */
const eventsMax = 2_000_000;
const crashes = ['uncaughtException', 'unhandledRejection'];

/** Runs one seed to its end, or to its first violation. */
export async function simulate(seed, { sabotage, fault }) {
  const world = new World(seed);
  const { clock, violations } = world;
  const onCrash = (error) => world.violate('instances stay up', `${clock.actor?.name} threw ${error?.stack ?? error}`);
  const undos = sabotage ? sabotages[sabotage](world) : [];
  world.onlyFault = fault ?? world.onlyFault;
  for (const event of crashes) process.on(event, onCrash);

  let isOver = false;
  const start = async () => {
    await play(world);
    isOver = true;
  };
  world.note('script', `seed ${seed}: ${JSON.stringify(world.settings)}`);
  clock.after(0, start, world.script);
  await runVirtually(clock, world.dice.product, () => isOver || violations.length > 0 || clock.events > eventsMax);
  if (!isOver && violations.length === 0) world.violate('settling', `the run is stuck after ${clock.events} events`);

  await nextTurn();
  for (const event of crashes) process.off(event, onCrash);
  for (const undo of undos) undo();
  const { counts, transcript, settlingMs } = world;
  return { seed, violations, counts, transcript, settlingMs, events: clock.events, virtualMs: clock.now };
}

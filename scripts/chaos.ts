// Faults on three real brokers and three instances: `npm run chaos`. docs/chaos.md says what it checks.
import { randomInt } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { Command, Option } from 'commander';
import { check } from './chaos/check.ts';
import { startClients } from './chaos/clients.ts';
import { deploy } from './chaos/deployment.ts';
import type { History } from './chaos/history.ts';
import { inflict } from './chaos/inflict.ts';
import { requireKcat } from './chaos/kcat.ts';
import { outcomeOf } from './chaos/outcome.ts';
import { report } from './chaos/report.ts';
import { schedule, shortSchedule } from './chaos/schedule.ts';
import { positiveInteger, runTrial } from './cluster/trial.ts';

const options = new Command('npm run chaos --')
  .description('Breaks a cluster under load, and checks every write and read.')
  .option('--faults <n>', 'how many', positiveInteger, 200)
  .addOption(new Option('--short', 'each kind of fault once').conflicts('faults'))
  .option('--seed <n>', 'picks the faults (default: at random)', positiveInteger)
  .parse()
  .opts<{ faults: number; short?: true; seed?: number }>();

const seed = options.seed ?? randomInt(1, 1_000_000);
const faults = options.short ? shortSchedule(seed) : schedule(seed, options.faults);
const progressEvery = options.short ? 1 : 20;
const elapsed = () => `${Math.round(process.uptime())} s`;
const jsonLines = (items: readonly object[]) => items.map((item) => `${JSON.stringify(item)}\n`).join('');

await runTrial('chaos', async (trial) => {
  await requireKcat();
  console.log(`Seed ${seed}. Starting three brokers and three instances…`);
  const deployment = await deploy(trial);

  const history: History = { writes: [], reads: [] };
  trial.atEnd(() => writeFileSync(trial.logFile('clients'), jsonLines([...history.writes, ...history.reads])));
  const servers = deployment.instances.map(({ server }) => server);
  const stopClients = startClients(servers, seed, history);
  await inflict(trial, deployment, history, faults, (fault, victim) => {
    const number = faults.indexOf(fault) + 1;
    appendFileSync(trial.logFile('faults'), jsonLines([{ time: Date.now(), number, victim, ...fault }]));
    if (number % progressEvery === 0) console.log(`  ${elapsed()}: fault ${number}, ${fault.kind}, ${victim}`);
  });
  await stopClients();

  const outcome = await outcomeOf(deployment, trial.signal);
  const violations = check(history, outcome);
  writeFileSync(trial.logFile('outcome'), jsonLines([outcome]));
  writeFileSync(trial.logFile('violations'), jsonLines(violations));
  console.log(`Seed ${seed}, ${elapsed()}\n${report(faults, history, outcome, violations)}`);
  return violations.length === 0;
});

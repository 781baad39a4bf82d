import { Command, InvalidArgumentError, Option } from 'commander';
import { weights } from './aimed-faults.ts';
import { sabotages } from './sabotage.ts';
import { simulate } from './simulate.ts';

function parseSeeds(text) {
  const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(text) ?? [];
  if (!(Number(first) <= Number(last))) throw new InvalidArgumentError('Give one seed, or a range such as 1-1000.');
  return [Number(first), Number(last)];
}

const command = new Command('npm run simulate --')
  .description('Runs a simulated cluster through faults. One seed prints its transcript, and a range its totals.')
  .argument('[seeds]', 'a seed, or FIRST-LAST', parseSeeds, [1, 1000])
  .addOption(new Option('--sabotage <kind>', 'break a guard, to see the oracle fail').choices(Object.keys(sabotages)))
  .addOption(new Option('--fault <kind>', 'follow the first crash with this fault only').choices(Object.keys(weights)))
  .option('--until <rule>', 'stop at the first seed that breaks this rule')
  .parse();
const [[first, last]] = command.processedArgs;
const { until, ...options } = command.opts();
// Retries make many errors, and their stacks are slow to collect.
if (first < last) Error.stackTraceLimit = 0;

const totals = { seeds: 0, 'seeds failed': 0, events: 0, 'virtual seconds': 0 };
let slowest = { settlingMs: 0, seed: first };
for (let seed = first; seed <= last; seed++) {
  const run = await simulate(seed, options);
  const [violation] = run.violations;
  if (first === last) console.log(run.transcript.join('\n'));
  if (violation) console.log(`seed ${seed} breaks "${violation.rule}": ${violation.text}`);
  if (run.settlingMs > slowest.settlingMs) slowest = run;
  const sizes = { seeds: 1, 'seeds failed': violation ? 1 : 0, events: run.events };
  for (const [name, count] of Object.entries({ ...sizes, 'virtual seconds': run.virtualMs / 1000, ...run.counts }))
    totals[name] = (totals[name] ?? 0) + count;
  if (violation && violation.rule === until) break;
}
if (first < last) {
  for (const name of Object.keys(totals).sort()) console.log(`${totals[name].toFixed().padStart(10)}  ${name}`);
  console.log(`The cluster took longest to settle in seed ${slowest.seed}: ${slowest.settlingMs.toFixed()} ms.`);
}
process.exitCode = totals['seeds failed'] > 0 ? 1 : 0;

import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { root, spawnProgram } from '../support/process.ts';
import { commitSteps } from './commit-steps.ts';

const seeds = 200;
let script = '';

// A bundle starts in a fraction of the time. It must lie where it finds the installed packages.
beforeAll(async () => {
  const { dependencies } = JSON.parse(readFileSync(`${root}package.json`, 'utf8'));
  mkdirSync(`${root}node_modules/.cache`, { recursive: true });
  const folder = mkdtempSync(`${root}node_modules/.cache/simulation-`);
  script = `${folder}/main.mjs`;
  await build({
    entryPoints: [`${root}test/simulation/main.ts`],
    outfile: script,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: Object.keys(dependencies).filter((name) => name !== 'typebox'),
  });
  return () => rmSync(folder, { recursive: true });
});

async function simulate(...args) {
  const { status, stdout, stderr } = await spawnProgram(process.execPath, [script, ...args]).exited;
  expect(stderr).toBe('');
  const failures = stdout.match(/^seed \d+ breaks .*/gm) ?? [];
  expect(status).toBe(Number(failures.length > 0));
  const totals = [...stdout.matchAll(/^ +(\d+) {2}(.*)/gm)].map(([, count, name]) => [name, Number(count)]);
  return { stdout, failures, totals: Object.fromEntries(totals) };
}

test(`${seeds} seeds keep every guarantee, and meet every fault`, { timeout: 600_000 }, async () => {
  const { failures, totals } = await simulate(`1-${seeds}`);
  expect(failures, 'see one with: npm run simulate -- SEED').toEqual([]);
  expect(totals.seeds).toBe(seeds);
  const wanted = [
    ...commitSteps.map((step) => `crash ${step}`),
    ...['kept', 'older', 'wiped'].map((stores) => `restart with ${stores} stores`),
    ...['lost request', 'lost reply', 'late request', 'late reply', 'freeze', 'cut from peers', 'cut from the log'],
    ...['log down', 'join', 'graceful stop', 'evictions', 'transactions aborted', 'reads fresh', 'reads stale'],
    ...['reads from a standby', 'rolling restart', 'runs in which no request may fail'],
  ];
  expect(wanted.filter((name) => !(totals[name] > 0))).toEqual([]);
});

test('a seed replays exactly, and another runs differently', async () => {
  const [first, again, other] = await Promise.all(['7', '7', '8'].map(async (seed) => (await simulate(seed)).stdout));
  expect(first).toMatch(/ FAULT .* the faults are over/s);
  expect(again).toBe(first);
  expect(other).not.toBe(first);
});

test.each([
  ['fencing', 'exactly once'],
  ['early-publish', 'committed reads'],
  ['lease-wait', 'fresh reads'],
])('the oracle catches the sabotage %s, and its seed fails alone in the same way', async (sabotage, rule) => {
  const { failures } = await simulate('1-100', '--sabotage', sabotage, '--until', rule);
  const failure = failures.at(-1);
  expect(failure).toContain(`breaks "${rule}"`);
  const [seed] = failure.match(/\d+/);
  expect((await simulate(seed, '--sabotage', sabotage)).failures).toEqual([failure]);
});

import type { Violation } from './check.ts';
import { fateOf, groupBy, type History, type Outcome, type Read } from './history.ts';
import { type Fault, kinds } from './schedule.ts';

const examplesPerRule = 2;

export function report(faults: readonly Fault[], history: History, { inputs }: Outcome, violations: Violation[]) {
  const { writes, reads } = history;
  const stored = new Set(inputs);
  const inDoubt = writes.filter((write) => fateOf(write) === 'unknown');
  const storedInDoubt = inDoubt.filter(({ events }) => events.some(({ id }) => stored.has(id)));
  const byKind = kinds.map((kind) => `${faults.filter((fault) => fault.kind === kind).length} ${kind}`);
  const examples = [...groupBy(violations, ({ rule }) => rule).values()].flatMap((all) =>
    all.slice(0, examplesPerRule),
  );
  return [
    `Faults      ${faults.length}: ${byKind.join(', ')}`,
    `Writes      ${tally(writes, fateOf)} (${storedInDoubt.length} of the unknown were stored); ${inputs.length} records`,
    `Reads       ${tally(reads, kindOfRead)}`,
    `503s        ${tally(
      [...writes, ...reads].filter(({ status }) => status === 503),
      ({ code }) => `${code}`,
    )}`,
    `Violations  ${tally(violations, ({ rule }) => rule)}`,
    ...examples.map(({ rule, evidence }) => `  ${rule}: ${JSON.stringify(evidence)}`),
  ].join('\n');
}

function kindOfRead({ status, stale }: Read): string {
  if (status === 200) return stale ? 'stale' : 'fresh';
  return typeof status === 'number' ? `with ${status}` : 'unanswered';
}

function tally<Item>(items: readonly Item[], nameOf: (item: Item) => string): string {
  const groups = [...groupBy(items, nameOf)].sort(([a], [b]) => a.localeCompare(b));
  return items.length === 0
    ? '0'
    : `${items.length}: ${groups.map(([name, all]) => `${all.length} ${name}`).join(', ')}`;
}

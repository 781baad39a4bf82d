import { rowsRegister } from '../plan/stores.ts';
import type { IndexEntries } from '../state/index-layout.ts';
import type { Committed, Found } from './committed.ts';
import { findKeys } from './find-keys.ts';
import { findRange } from './find-range.ts';
import type { Question } from './questions.ts';

/** By a commit's registers, and then by store. */
const tallies = new WeakMap<object, Map<string, number>>();

/** `entries` are those of the index that the question names. */
export function find(copy: Committed, question: Question, entries: IndexEntries | undefined): Found {
  if (question.kind === 'keys') return findKeys(copy, question);
  if (question.kind === 'range') return findRange(copy, question, entries);
  return { runs: [], count: copy.registers.get(rowsRegister(copy.spec.name)) ?? tally(copy), claimsAbsence: false };
}

/** Until its task next commits, a store that is new or has lost records has no count. */
function tally({ spec: { name }, rows, registers }: Committed): number {
  const known = tallies.get(registers) ?? new Map<string, number>();
  let count = known.get(name);
  if (count !== undefined) return count;
  count = 0;
  for (const _ of rows.range({ from: '', below: null, reverse: false })) count++;
  tallies.set(registers, known.set(name, count));
  return count;
}

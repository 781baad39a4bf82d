import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { fateOf, groupBy, type History, keyOf, type Outcome, type Read, type Store, stores } from './history.ts';

export interface Violation {
  readonly rule: string;
  readonly evidence: unknown;
}

type Violations = Generator<Violation>;

/** Judges a run from the outside, by what clients saw and what the topics hold. It uses none of Stillwell's code. */
export function check(history: History, outcome: Outcome): Violation[] {
  return [
    ...checkStatuses(history),
    ...checkWrites(history, outcome),
    ...stores.flatMap((store) => [...checkChains(store, outcome), ...checkReads(store, history, outcome)]),
  ];
}

function* checkStatuses({ writes, reads }: History): Violations {
  for (const exchange of [...writes, ...reads]) {
    const { status, code } = exchange;
    if (typeof status === 'string' || status === 200 || status === 503 || code === 'KEY_NOT_FOUND') continue;
    yield { rule: 'unexpected status', evidence: exchange };
  }
}

function* checkWrites({ writes }: History, { inputs, outputs }: Outcome): Violations {
  const inSource = groupBy(inputs, (id) => id);
  const inOutputs = stores.map((store) => ({ store, rows: groupBy(outputs[store], ({ value }) => value.id) }));
  for (const write of writes) {
    const counts = write.events.flatMap(({ id }) =>
      [inSource, ...inOutputs.map(({ rows }) => rows)].map((place) => place.get(id)?.length ?? 0),
    );
    const allowed = { acknowledged: [1], refused: [0], unknown: [0, 1] }[fateOf(write)];
    if (!allowed.some((times) => counts.every((count) => count === times))) {
      yield { rule: `${fateOf(write)} write miscounted`, evidence: { write, counts } };
    }
  }
  const events = new Map(writes.flatMap((write) => write.events.map((event) => [event.id, event])));
  for (const id of inputs) if (!events.has(id)) yield { rule: 'record never written', evidence: { id } };
  for (const store of stores) {
    for (const row of outputs[store]) {
      const event = events.get(row.value.id);
      if (!event || keyOf(event, store) !== row.key) yield { rule: 'record never written', evidence: { store, row } };
    }
  }
}

/** A row that ends an unbroken chain has counted just the events of that chain. */
function* checkChains(store: Store, { outputs, rows }: Outcome): Violations {
  const chains = groupBy(outputs[store], ({ key }) => key);
  for (const [key, chain] of chains) {
    for (const [at, { value }] of chain.entries()) {
      const last = chain[at - 1]?.value;
      const hash = createHash('sha256').update([last?.hash, value.id, value.salt].join(' ')).digest('hex');
      if (value.count === at + 1 && value.hash === hash.slice(0, 16)) continue;
      yield { rule: 'broken chain', evidence: { store, key, last, value } };
      break;
    }
  }
  const stored = groupBy(rows[store], ({ key }) => key);
  for (const key of new Set([...chains.keys(), ...stored.keys()])) {
    const [found, wanted] = [stored.get(key), chains.get(key)?.slice(-1)];
    if (!isDeepStrictEqual(found, wanted))
      yield { rule: 'store differs from output', evidence: { store, found, wanted } };
  }
}

function* checkReads(store: Store, { reads }: History, { outputs }: Outcome): Violations {
  const chains = groupBy(outputs[store], ({ key }) => key);
  const answered = reads.filter((read) => read.store === store && (read.status === 200 || read.status === 404));
  for (const [key, ofKey] of groupBy(answered, (read) => read.key)) {
    const chain = (chains.get(key) ?? []).map(({ value }) => value);
    // A standby may hear of a commit before its owner does, so a stale answer binds no later one.
    const fresh = ofKey.filter(({ stale }) => !stale);
    for (const read of ofKey) {
      const isMiss = read.status === 404;
      const earlier = fresh.find((other) => other.answeredAt < read.sentAt && countOf(other) > countOf(read));
      const lacksWrite = chain.findIndex(({ id }) => id === read.after) >= countOf(read);
      if (isMiss) {
        if (earlier || lacksWrite) yield { rule: 'false 404', evidence: { read, earlier } };
      } else if (!read.value || !isDeepStrictEqual(read.value, chain[countOf(read) - 1])) {
        yield { rule: 'value never committed', evidence: { read, committed: chain[countOf(read) - 1] } };
      } else if (lacksWrite) yield { rule: 'read lacks its `after`', evidence: { read } };
      else if (earlier && !read.stale) yield { rule: 'old value given as fresh', evidence: { read, earlier } };
    }
  }
}

const countOf = ({ value }: Read): number => value?.count ?? 0;

import { StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import type { Payload } from '../model/payload.ts';
import type { Provenance } from '../model/provenance.ts';
import { storeKeyOf } from '../model/store-key.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Lookup, LookupOptions } from './answers.ts';
import { type Finding, homesOf, KeyAsker, partitionOf, provenanceOf, type Wanted } from './ask-keys.ts';
import { checkTime, notFor } from './fitness.ts';
import { answerLocally } from './local-copy.ts';
import type { KeysQuestion, Run } from './questions.ts';
import { demandsFresh, termsOf } from './read-terms.ts';
import type { Router } from './router.ts';

/** Makes no promise for a local row, which is the hot path. */
export function lookUp(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  key: unknown,
  options: LookupOptions,
): Lookup | Promise<Lookup> {
  if (!options.after?.length && options.asOf === undefined && store.windows === undefined) {
    const keys = [storeKeyOf(store.key, key)];
    const partition = partitionOf(runtime, store, key);
    const question: KeysQuestion = {
      kind: 'keys',
      store: store.name,
      partition,
      after: [],
      // The router decides when a stale copy of a partition may answer.
      fresh: store.kind !== 'global' || demandsFresh(store, options),
      keys,
      bytesMax: limits.scanBytesMax,
    };
    const answer = answerLocally(runtime, store, question);
    if (answer.kind === 'rows' && (answer.runs[0] || !store.isScattered)) {
      return lookupOf(store, key, answer.runs[0], provenanceOf(answer, partition));
    }
  }
  return lookUpMany(runtime, router, store, [key], options).then(([lookup]) => lookup as Lookup);
}

export async function lookUpMany(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  keys: readonly unknown[],
  options: LookupOptions,
): Promise<Lookup[]> {
  if (store.windows !== undefined) throw notFor(store, 'a lookup of one value', 'read the windows of the key');
  const time = checkTime('asOf', options.asOf);
  if (time !== undefined && store.kind !== 'versioned') throw notFor(store, 'asOf');
  const homes = homesOf(runtime, store, keys);
  const terms = await termsOf(runtime, store, options);
  const asker = new KeyAsker(router, store, terms, keys.length, time === undefined ? time : { kind: 'as-of', time });
  const findings = await asker.ask(homes);

  if (store.isScattered) {
    const missed = [...findings.keys()].filter((at) => findings[at]?.run === null);
    const partitions = runtime.env.layout.storePartitions(store);
    const elsewhere = await asker.askElsewhere(
      missed.map((at) => homes[at] as Wanted),
      partitions,
    );
    for (const [index, at] of missed.entries()) {
      findings[at] = elsewhere[index]?.find(({ run }) => run !== null) ?? (findings[at] as Finding);
    }
  }
  return findings.map(({ run, from, horizon = 0 }, at) => {
    if (run === null && time !== undefined && time < horizon) throw forgotten(store, keys[at], `asOf ${time}`, horizon);
    return lookupOf(store, keys[at], run, from);
  });
}

export function forgotten(store: StorePlan, key: unknown, asked: string, horizon: number): StillwellError {
  const cause = `store ${store.name} no longer knows key ${JSON.stringify(store.key.toText(key).slice(0, 100))} before ${horizon}`;
  return new StillwellError(
    'HISTORY_EXPIRED',
    `${asked} is too early: ${cause}; ask for a later time, or give the table a longer history`,
  );
}

function lookupOf(store: StorePlan, key: unknown, run: Run | null | undefined, from: Provenance): Lookup {
  const found = run?.rows[0];
  return { row: found && { key, value: store.value.restore(found[1] as Payload), timestamp: found[2] }, from };
}

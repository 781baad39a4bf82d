import type { StoreKey } from '../model/codec.ts';
import { StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import { partitionFor } from '../model/partitioner.ts';
import { storeKeyOf } from '../model/store-key.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Lookup, Provenance, ReadOptions } from './answers.ts';
import { answerLocally } from './local-copy.ts';
import type { FoundRow, KeysQuestion, Rows } from './questions.ts';
import { demandsFresh, placeOf, termsOf } from './read-terms.ts';
import type { Router } from './router.ts';

export function partitionOf(runtime: Runtime, store: StorePlan, key: unknown): number {
  return partitionFor(store.key.encodeKey(key), runtime.env.layout.storePartitions(store));
}

/** Makes no promise for a local row, which is the hot path. */
export function lookUp(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  key: unknown,
  options: ReadOptions,
): Lookup | Promise<Lookup> {
  if (!options.after?.length) {
    const keys = [storeKeyOf(store.key, key)];
    const partition = partitionOf(runtime, store, key);
    const question: KeysQuestion = {
      kind: 'keys',
      store: store.name,
      partition,
      after: [],
      fresh: demandsFresh(options),
      keys,
    };
    const answer = answerLocally(runtime, store, question);
    if (answer.kind === 'rows') return lookupOf(store, key, answer.rows[0], provenanceOf(answer, partition));
  }
  return lookUpMany(runtime, router, store, [key], options).then(([lookup]) => lookup as Lookup);
}

/** Asks each partition once, for all of its keys. */
export async function lookUpMany(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  keys: readonly unknown[],
  options: ReadOptions,
): Promise<Lookup[]> {
  if (keys.length > limits.lookupKeysMax) throw tooMuch(`keys has over ${limits.lookupKeysMax} items`);
  const wanted = new Map<number, { indexes: number[]; keys: StoreKey[] }>();
  for (const [index, key] of keys.entries()) {
    const storeKey = storeKeyOf(store.key, key);
    const partition = partitionOf(runtime, store, key);
    const part = wanted.get(partition) ?? { indexes: [], keys: [] };
    wanted.set(partition, part);
    part.indexes.push(index);
    part.keys.push(storeKey);
  }
  const terms = await termsOf(runtime, store, options);
  const lookups = new Array<Lookup>(keys.length);
  const asked = [...wanted].map(async ([partition, part]) => {
    const answer = await router.ask(
      store,
      { kind: 'keys', ...placeOf(store, partition, terms), keys: part.keys },
      terms.deadline,
    );
    if (answer.more) throw tooMuch(`the values of keys take over ${limits.scanBytesMax} bytes`);
    const from = provenanceOf(answer, partition);
    // The rows are those found, in the order asked.
    let found = 0;
    for (const [at, index] of part.indexes.entries()) {
      const row = answer.rows[found]?.[0] === part.keys[at] ? answer.rows[found++] : undefined;
      lookups[index] = lookupOf(store, keys[index], row, from);
    }
  });
  await Promise.all(asked);
  return lookups;
}

export function provenanceOf({ servedBy, stale, position }: Rows, partition: number): Provenance {
  return { partition, servedBy, role: 'active', stale, position };
}

function lookupOf(store: StorePlan, key: unknown, found: FoundRow | undefined, from: Provenance): Lookup {
  return { row: found && { key, value: store.value.restore(found[1]), timestamp: found[2] }, from };
}

function tooMuch(cause: string): StillwellError {
  return new StillwellError('BAD_REQUEST', `${cause}; ask for fewer at a time`);
}

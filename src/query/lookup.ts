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
      bytesMax: limits.scanBytesMax,
    };
    const answer = answerLocally(runtime, store, question);
    if (answer.kind === 'rows') return lookupOf(store, key, answer.rows[0], provenanceOf(answer, partition));
  }
  return lookUpMany(runtime, router, store, [key], options).then(([lookup]) => lookup as Lookup);
}

/** Each partition sends its share of the bytes at a time, so memory does not grow with the partitions. */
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
  const bytesMax = limits.scanBytesMax / wanted.size;
  let bytes = 0;
  const asked = [...wanted].map(async ([partition, part]) => {
    for (let at = 0; at < part.keys.length; ) {
      const place = placeOf(store, partition, terms);
      const answer = await router.ask(
        store,
        { kind: 'keys', ...place, keys: part.keys.slice(at), bytesMax },
        terms.deadline,
      );
      for (const [, value] of answer.rows) bytes += value.length;
      if (bytes > limits.scanBytesMax && keys.length > 1)
        throw tooMuch(`the values of keys take over ${limits.scanBytesMax} bytes`);
      const from = provenanceOf(answer, partition);
      // The rows are those found, in the order asked. An answer that was cut short ends at its last row.
      for (let found = 0; answer.more ? found < answer.rows.length : at < part.keys.length; at++) {
        const index = part.indexes[at] as number;
        const row = answer.rows[found]?.[0] === part.keys[at] ? answer.rows[found++] : undefined;
        lookups[index] = lookupOf(store, keys[index], row, from);
      }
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

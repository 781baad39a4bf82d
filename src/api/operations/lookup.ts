import { Type } from 'typebox';
import { limits } from '../../model/limits.ts';
import type { StorePlan } from '../../plan/plan.ts';
import { exposedStore, exposedStores } from '../exposed-stores.ts';
import { inField } from '../field.ts';
import { type List, readList } from '../json-list.ts';
import type { Operation } from '../operation.ts';
import { badRequest } from '../problem.ts';
import { readOptions, readParameters } from '../read-options.ts';
import { stale, storeTypes } from '../schemas/types.ts';
import { asOf, checkTaken, readSeriesRange, seriesParameters, taking } from '../store-parameters.ts';
import { renderRow, renderWindows, rowSchema, windowsSchema } from '../store-views.ts';

/** A cursor belongs to one key, so the rest of a key's windows come from its own route. */
const { cursor: _, ...windowParameters } = seriesParameters;

function takenBy({ kind, windows }: StorePlan): readonly string[] {
  if (windows !== undefined) return taking(...Object.keys(windowParameters));
  return kind === 'versioned' ? taking('asOf') : taking();
}

export const lookup: Operation = {
  method: 'POST',
  url: '/stores/:name/lookup',
  kind: 'bulk-read',
  query: { asOf, ...windowParameters, ...readParameters },

  describe: (plan) =>
    exposedStores(plan).map((store) => {
      const { key } = storeTypes(store);
      const hit = (store.windows ? windowsSchema : rowSchema)(store, { found: Type.Literal(true) });
      const miss = Type.Object({ key, found: Type.Literal(false) });
      const keys = Type.Array(key, { maxItems: limits.lookupKeysMax });
      return {
        url: `/stores/${store.name}/lookup`,
        operationId: `lookup-${store.name}`,
        tag: `store ${store.name}`,
        summary: 'Look up many keys',
        takes: takenBy(store),
        body: { 'application/json': Type.Object({ keys }, { additionalProperties: false }) },
        answer: Type.Object({ rows: Type.Array(Type.Union([hit, miss]), { description: 'In request order.' }), stale }),
        problems: store.kind === 'versioned' ? [400, 410, 413, 415, 503] : [400, 413, 415, 503],
      };
    }),

  async serve(service, request, query) {
    const store = exposedStore(service.plan, request.params.name);
    const keys = await readKeys(store, readList(request, 'keys'));
    checkTaken(store, query, takenBy(store));
    const options = readOptions(query);
    const answers = store.windows
      ? (await service.windows(store, keys, readSeriesRange(query), options)).map((series, at) => ({
          hit: series.items && renderWindows(store, keys[at], series),
          from: series.from,
        }))
      : (await service.getMany(store, keys, options)).map(({ row, from }) => ({
          hit: row && renderRow(store, row),
          from,
        }));
    return {
      rows: answers.map(({ hit }, at) =>
        hit ? Object.assign(hit, { found: true }) : { key: store.key.toJson(keys[at]), found: false },
      ),
      stale: answers.some(({ from }) => from.stale),
    };
  },
};

async function readKeys(store: StorePlan, given: List): Promise<unknown[]> {
  let list: unknown[] = [];
  for await (const some of Array.isArray(given) ? [given] : given) {
    list = list.concat(some);
    if (list.length > limits.lookupKeysMax)
      throw badRequest(`keys holds too many keys; ask for at most ${limits.lookupKeysMax} at a time`);
  }
  return list.map((json, at) => {
    if (json === null) throw badRequest(`keys[${at}] is null, which no store has as a key`);
    return inField(`keys[${at}]`, () => store.key.fromJson(json));
  });
}

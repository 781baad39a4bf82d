import { Type } from 'typebox';
import { limits } from '../../model/limits.ts';
import type { StorePlan } from '../../plan/plan.ts';
import { readList } from '../body.ts';
import { exposedStore, exposedStores } from '../exposed-stores.ts';
import { inField } from '../field.ts';
import type { Operation } from '../operation.ts';
import { badRequest } from '../problem.ts';
import { readOptions, readParameters } from '../read-options.ts';
import { stale, storeTypes } from '../schemas/types.ts';
import { rowSchema, storeViews } from '../store-views.ts';

export const lookup: Operation = {
  method: 'POST',
  url: '/stores/:name/lookup',
  query: readParameters,

  describe: (plan) =>
    exposedStores(plan).map((store) => {
      const { key } = storeTypes(store);
      const hit = rowSchema(store, { found: Type.Literal(true) });
      const miss = Type.Object({ key, found: Type.Literal(false) });
      const keys = Type.Array(key, { maxItems: limits.lookupKeysMax });
      return {
        url: `/stores/${store.name}/lookup`,
        operationId: `lookup-${store.name}`,
        tag: `store ${store.name}`,
        summary: 'Look up many keys',
        body: { 'application/json': Type.Object({ keys }, { additionalProperties: false }) },
        answer: Type.Object({ rows: Type.Array(Type.Union([hit, miss]), { description: 'In request order.' }), stale }),
        problems: [400, 413, 415, 503],
      };
    }),

  async serve(service, request, query) {
    const store = exposedStore(service.plan, request.params.name);
    const keys = readKeys(store, readList(request, 'keys'));
    const lookups = await service.getMany(store, keys, readOptions(query));
    return {
      rows: lookups.map(({ row }, at) =>
        row === undefined
          ? { key: store.key.toJson(keys[at]), found: false }
          : Object.assign(storeViews[store.kind].render(store, row), { found: true }),
      ),
      stale: lookups.some(({ from }) => from.stale),
    };
  },
};

function readKeys(store: StorePlan, list: readonly unknown[]): unknown[] {
  if (list.length > limits.lookupKeysMax) {
    throw badRequest(`keys holds ${list.length} keys; ask for at most ${limits.lookupKeysMax} at a time`);
  }
  return list.map((json, at) => {
    if (json === null) throw badRequest(`keys[${at}] is null, which no store has as a key`);
    return inField(`keys[${at}]`, () => store.key.fromJson(json));
  });
}

import { Type } from 'typebox';
import { quoted } from '../../ingest/refusal.ts';
import type { StorePlan } from '../../plan/plan.ts';
import type { Lookup } from '../../query/answers.ts';
import { exposedStore, exposedStores } from '../exposed-stores.ts';
import { inField } from '../field.ts';
import type { Operation } from '../operation.ts';
import { badRequest, Problem } from '../problem.ts';
import { readOptions, readParameters } from '../read-options.ts';
import { keyText, position, stale } from '../schemas/types.ts';
import { rowSchema, storeViews } from '../store-views.ts';

const provenance = {
  partition: Type.Integer(),
  servedBy: Type.String({ description: 'The URL of the instance that read the row.' }),
  role: Type.String({ enum: ['active', 'standby'] }),
  stale,
  position,
};

/** The hot path: a local row is answered without a promise. */
export const get: Operation = {
  method: 'GET',
  // A wildcard, because a host server's `maxParamLength` would cut a named parameter off at 100 characters.
  url: '/stores/:name/*',
  query: readParameters,

  describe: (plan) =>
    exposedStores(plan).map((store) => ({
      url: `/stores/${store.name}/:key`,
      operationId: `get-${store.name}`,
      tag: `store ${store.name}`,
      summary: 'Look up one key',
      params: { key: keyText(store.key, 'The key.') },
      answer: rowSchema(store, provenance),
      problems: [400, 404, 503],
    })),

  serve(service, { params }, query) {
    const store = exposedStore(service.plan, params.name);
    const text = params['*'];
    // Clients turn the key "." into this URL too, so any answer might be about the wrong key.
    if (text === '') {
      throw badRequest(
        `the key is missing; scan without the last slash, or POST "", "." and ".." to /stores/${store.name}/lookup`,
      );
    }
    const key = inField('key', () => store.key.fromText(text));
    const lookup = service.get(store, key, readOptions(query));
    return lookup instanceof Promise ? lookup.then((found) => answer(store, text, found)) : answer(store, text, lookup);
  },
};

function answer(store: StorePlan, text: string, { row, from }: Lookup): object {
  if (row === undefined) return new Problem('KEY_NOT_FOUND', `store ${store.name} has no key ${quoted(text)}`, from);
  return Object.assign(storeViews[store.kind].render(store, row), from);
}

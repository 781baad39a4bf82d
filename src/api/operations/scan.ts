import { Type } from 'typebox';
import type { AnyCodec } from '../../model/codec.ts';
import { codec } from '../../model/codecs/index.ts';
import { limits } from '../../model/limits.ts';
import type { StorePlan } from '../../plan/plan.ts';
import type { ScanRange } from '../../query/answers.ts';
import { exposedStore, exposedStores } from '../exposed-stores.ts';
import { inField } from '../field.ts';
import type { Operation } from '../operation.ts';
import type { QueryString } from '../query-string.ts';
import { readOptions, readParameters } from '../read-options.ts';
import { keyText, orNull, stale } from '../schemas/types.ts';
import { rowSchema, storeViews } from '../store-views.ts';

export const scan: Operation = {
  method: 'GET',
  url: '/stores/:name',
  query: {
    from: Type.String(),
    to: Type.String(),
    prefix: Type.String({ description: 'Only keys that start with this. Numbers have no prefixes.' }),
    reverse: Type.Boolean({ description: 'Start at the highest key. `from` is still the lower bound.' }),
    limit: Type.Integer({ minimum: 1, maximum: limits.scanRowsMax, default: limits.scanRowsDefault }),
    cursor: Type.String({ description: "The previous page's `next`. Repeat the other parameters with it." }),
    ...readParameters,
  },

  describe: (plan) =>
    exposedStores(plan).map((store) => ({
      url: `/stores/${store.name}`,
      operationId: `scan-${store.name}`,
      tag: `store ${store.name}`,
      summary: 'Scan in key order',
      query: {
        from: keyText(store.key, 'The lowest key, inclusive.'),
        to: keyText(store.key, 'The highest key, inclusive.'),
      },
      answer: Type.Object({
        rows: Type.Array(rowSchema(store)),
        next: orNull(Type.String(), "The next page's cursor; null on the last page."),
        stale,
      }),
      problems: [400, 503],
    })),

  async serve(service, request, query) {
    const store = exposedStore(service.plan, request.params.name);
    const page = await service.scan(store, readRange(store, query), readOptions(query));
    return { ...page, rows: page.rows.map((row) => storeViews[store.kind].render(store, row)) };
  },
};

function readRange({ key }: StorePlan, query: QueryString): ScanRange {
  const bound = (name: string) => query.key(name, isJsonArray(key, query.text(name)) ? anyJson : key);
  const prefix = query.key('prefix', key.name === 'json' ? anyJson : key);
  if (prefix !== undefined) inField("prefix: this store's key", () => key.order.prefix(prefix));
  return {
    from: bound('from'),
    to: bound('to'),
    prefix,
    reverse: query.flag('reverse'),
    limit: query.integer('limit', 1, limits.scanRowsMax),
    cursor: query.text('cursor'),
  };
}

const anyJson = codec.json();

/** A bound may be only the first items of such a key, which the key's own schema would refuse. */
function isJsonArray(key: AnyCodec, text = ''): boolean {
  return key.name === 'json' && text.trimStart().startsWith('[');
}

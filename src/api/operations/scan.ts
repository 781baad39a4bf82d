import { Type } from 'typebox';
import type { AnyCodec } from '../../model/codec.ts';
import { codec } from '../../model/codecs/index.ts';
import type { StorePlan } from '../../plan/plan.ts';
import type { ReadOptions, ScanRange } from '../../query/answers.ts';
import { exposedStore, exposedStores } from '../exposed-stores.ts';
import { inField } from '../field.ts';
import type { Operation } from '../operation.ts';
import type { QueryString } from '../query-string.ts';
import { readOptions, readParameters } from '../read-options.ts';
import { linesNote, scanLines, wantsLines } from '../scan-lines.ts';
import { keyText, next, stale } from '../schemas/types.ts';
import { checkTaken, readSeriesRange, seriesParameters, taking } from '../store-parameters.ts';
import { renderRow, scannedSchema } from '../store-views.ts';

const ofKeys = taking('from', 'to', 'prefix', 'reverse', 'limit', 'cursor');
const ofWindows = [...ofKeys, 'since', 'until'];
const takenBy = ({ windows }: StorePlan) => (windows ? ofWindows : ofKeys);

export const scan: Operation = {
  method: 'GET',
  url: '/stores/:name',
  kind: 'bulk-read',
  query: {
    from: Type.String(),
    to: Type.String(),
    prefix: Type.String({ description: 'Only keys that start with this. Numbers have no prefixes.' }),
    ...seriesParameters,
    reverse: Type.Boolean({ description: 'Start at the highest key. `from` is still the lower bound.' }),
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
      takes: takenBy(store),
      answer: Type.Object({
        rows: Type.Array(scannedSchema(store)),
        next,
        stale,
      }),
      answerNote: linesNote,
      problems: [400, 503],
    })),

  async serve(service, request, query) {
    const store = exposedStore(service.plan, request.params.name);
    checkTaken(store, query, takenBy(store));
    const range = readRange(store, query);
    const read = async (paging: ScanRange, options: ReadOptions) => {
      const page = await service.scan(store, { ...range, ...paging }, options);
      return { ...page, rows: page.rows.map((row) => renderRow(store, row)) };
    };
    return wantsLines(request) ? scanLines(read, range, readOptions(query)) : read({}, readOptions(query));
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
    ...readSeriesRange(query),
  };
}

const anyJson = codec.json();

/** A bound may be only the first items of such a key, which the key's own schema would refuse. */
function isJsonArray(key: AnyCodec, text = ''): boolean {
  return key.name === 'json' && text.trimStart().startsWith('[');
}

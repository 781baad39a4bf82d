import { Type } from 'typebox';
import { limits } from '../model/limits.ts';
import type { StorePlan } from '../plan/plan.ts';
import type { SeriesRange } from '../query/answers.ts';
import { notFor } from '../query/fitness.ts';
import type { QueryString } from './query-string.ts';
import { readParameters } from './read-options.ts';

// The parameters that only some kinds of store take.

const time = (description: string) => Type.Integer({ minimum: 0, description: `${description} Epoch milliseconds.` });

export const asOf = time('The value that held at this time.');

export const seriesParameters = {
  since: time('Only windows that start, or versions that begin, at or after this time.'),
  until: time('Only those before this time.'),
  reverse: Type.Boolean({ description: 'The latest first.' }),
  // Not a `default`, which a generated client would send even with a read that takes no limit.
  limit: Type.Integer({ minimum: 1, maximum: limits.scanRowsMax, description: `Default: ${limits.scanRowsDefault}.` }),
  cursor: Type.String({ description: "The previous page's `next`. Repeat the other parameters with it." }),
};

/** These, and those that every read takes. */
export function taking(...names: readonly string[]): readonly string[] {
  return [...names, ...Object.keys(readParameters)];
}

/** A parameter that was ignored would change the answer without a sign. */
export function checkTaken(store: StorePlan, query: QueryString, taken: readonly string[]): void {
  const unfit = query.firstBeyond(taken);
  if (unfit !== undefined) throw notFor(store, unfit, `it takes ${taken.join(', ')}`);
}

export function readSeriesRange(query: QueryString): SeriesRange {
  return {
    since: query.time('since'),
    until: query.time('until'),
    reverse: query.flag('reverse'),
    limit: query.integer('limit', 1, limits.scanRowsMax),
    cursor: query.text('cursor'),
  };
}

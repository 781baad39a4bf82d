import { encoding, type WireCodec } from './codecs.ts';
import type { Context } from './context.ts';

const keyNames = ['key', 'from', 'to', 'prefix', 'eq'];
/** These are the client's own business. */
const localNames = ['timeout', 'signal', 'lastEventId'];

/**
 * A read's settings as a query. Names that it does not know go along, so that the instance refuses a misspelt one
 * rather than answer another question.
 */
export function queryOf(settings: object, key?: WireCodec): string {
  const query = new URLSearchParams();
  for (const [name, given] of Object.entries(settings)) {
    if (given === undefined || localNames.includes(name)) continue;
    if (key !== undefined && keyNames.includes(name))
      query.append(
        name,
        encoding('key', name, () => key.toText(given)),
      );
    else for (const value of [given].flat()) query.append(name, String(value));
  }
  query.sort();
  return query.toString();
}

/** The path of each attempt at a read, given how long it may wait. It covers the writes that are finished by now. */
export function readPath({ ownWrites }: Context, route: string, query: string): (waitMs: number) => string {
  const own = ownWrites?.after;
  const terms = [query, own && `after=${own}`].filter(Boolean);
  return (waitMs) => `${route}?${[...terms, `timeout=${waitMs}`].join('&')}`;
}

import { isDeepStrictEqual } from 'node:util';
import { ask } from '../cluster/ask.ts';
import { until } from '../cluster/waiting.ts';
import type { Deployment } from './deployment.ts';
import { type Link, type Outcome, type Row, type Store, source } from './history.ts';
import { committedRecords } from './kcat.ts';

/** Reads until it finds the same twice, since a write whose client gave up may still be on its way. */
export async function outcomeOf({ brokers, instances }: Deployment, signal: AbortSignal): Promise<Outcome> {
  async function rowsOf(store: Store): Promise<Row[]> {
    const rows: Row[] = [];
    let cursor = '';
    const url = `${instances[0]?.server.url}/stores/${store}?limit=10000&after=now&consistency=active&timeout=60s`;
    const readPage = async () => {
      const { status, body } = await ask<{ rows: Row[]; next: string | null }>(url + cursor, 65_000);
      if (status !== 200 || !body) return false;
      rows.push(...body.rows.map(({ key, value }) => ({ key, value })));
      cursor = `&cursor=${body.next}`;
      return body.next === null;
    };
    await until(`a scan of ${store}`, readPage, signal);
    return rows;
  }

  // Partitions interleave differently at each reading. The sort is stable, so a key's records keep their order.
  const outputOf = async (store: Store) =>
    (await committedRecords<Link>(brokers.addresses, store)).sort((a, b) => a.key.localeCompare(b.key));
  const ofStores = async (read: (store: Store) => Promise<Row[]>) => ({
    'by-user': await read('by-user'),
    'by-page': await read('by-page'),
  });
  const look = async (): Promise<Outcome> => ({
    inputs: (await committedRecords<{ id: string }>(brokers.addresses, source)).map(({ value }) => value.id).sort(),
    rows: await ofStores(rowsOf),
    outputs: await ofStores(outputOf),
  });

  let outcome = await look();
  const isSettled = async () => {
    const before = outcome;
    outcome = await look();
    return isDeepStrictEqual(before, outcome);
  };
  await until('the topics and stores to stop changing', isSettled, signal);
  return outcome;
}

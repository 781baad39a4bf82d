import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { root } from '../support/process.ts';
import { getJson } from './app-folder.ts';

export const flightsFile = (size) => `${root}node_modules/vega-datasets/data/flights-${size}.json`;
export const airportsFile = `${root}node_modules/vega-datasets/data/airports.csv`;

const flightsOf = (size) => JSON.parse(readFileSync(flightsFile(size), 'utf8'));
const airports = parse(readFileSync(airportsFile), { columns: true });

/** What `delays-by-origin` must hold, in key order, worked out without Stillwell. */
export function recount(flights = flightsOf('20k')) {
  return [...new Set(flights.map((flight) => flight.origin))].sort().map((key) => {
    const delays = flights.filter((flight) => flight.origin === key).map((flight) => flight.delay);
    const totalDelay = delays.reduce((sum, delay) => sum + delay);
    return { key, value: { flights: delays.length, totalDelay, worstDelay: Math.max(...delays) } };
  });
}

function recountDays(flights) {
  const counts = {};
  for (const { origin, date } of flights) {
    const id = `${origin}/${date.slice(0, 10)}`;
    counts[id] = (counts[id] ?? 0) + 1;
  }
  return Object.keys(counts)
    .sort()
    .map((id) => {
      const [key, year, month, day] = id.split('/');
      return { key, start: Date.UTC(year, month - 1, day), value: counts[id] };
    });
}

/** Compares every store, as an instance serves it, with the files. */
export async function expectRecount(url: string, size = '20k') {
  const all = flightsOf(size);
  const delays = recount(all);
  const punctuality = delays.map(({ key, value: { flights, totalDelay } }) => {
    const { name, state } = airports.find(({ iata }) => iata === key);
    return { key, value: { name, state, flights, averageDelay: totalDelay / flights } };
  });
  expect(await scanAll(url, 'delays-by-origin', 37)).toEqual(delays);
  expect(await scanAll(url, 'punctuality', 100)).toEqual(punctuality);
  expect(await scanAll(url, 'daily-flights', 2000)).toEqual(recountDays(all));
  expect((await scanAll(url, 'airports', 1000)).map(({ key }) => key)).toEqual(airports.map(({ iata }) => iata).sort());
}

async function scanAll(url: string, store: string, limit: number) {
  const rows = [];
  for (let cursor = ''; ; ) {
    const page = await getJson(`${url}/stores/${store}?timeout=60s&limit=${limit}${cursor}`);
    rows.push(...page.rows.map(({ key, window, value }) => ({ key, start: window?.start, value })));
    if (page.next === null) return rows;
    cursor = `&cursor=${encodeURIComponent(page.next)}`;
  }
}

import { readFileSync } from 'node:fs';
import { root } from '../support/process.ts';
import { getJson } from './app-folder.ts';

const data = `${root}node_modules/vega-datasets/data`;

/** What `delays-by-origin` must hold, in key order, worked out without Stillwell. */
export function recount() {
  const flights = JSON.parse(readFileSync(`${data}/flights-20k.json`, 'utf8'));
  return [...new Set(flights.map((flight) => flight.origin))].sort().map((key) => {
    const delays = flights.filter((flight) => flight.origin === key).map((flight) => flight.delay);
    const totalDelay = delays.reduce((sum, delay) => sum + delay);
    return { key, value: { flights: delays.length, totalDelay, worstDelay: Math.max(...delays) } };
  });
}

export function airportCodes() {
  const [, ...lines] = readFileSync(`${data}/airports.csv`, 'utf8').trim().split('\n');
  return lines.map((line) => line.split(',')[0]).sort();
}

export async function scanAll(url: string, store: string, limit: number) {
  const rows = [];
  for (let cursor = ''; ; ) {
    const page = await getJson(`${url}/stores/${store}?limit=${limit}${cursor}`);
    rows.push(...page.rows.map(({ key, value }) => ({ key, value })));
    if (page.next === null) return rows;
    cursor = `&cursor=${encodeURIComponent(page.next)}`;
  }
}

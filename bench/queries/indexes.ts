// An index query's time at N rows and at ten times as many: one instance of the command, on the embedded log.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ask, runApp, spread } from './support/instance.ts';

const small = Number(process.argv[3] ?? 20_000);
const requests = Number(process.argv[4] ?? 500);
const writeRows = 10_000;

/** Spreads ids over the index, so that neighbours there are not neighbours in the store. */
const totalOf = (id: number): number => Math.imul(id, 0x9e3779b1) >>> 0;
const emailOf = (id: number): string => `${totalOf(id).toString(36)}@example.com`;

const queries: Record<string, { path(id: number): string; rows?: number }> = {
  'lookup by key': { path: (id) => `/${id}` },
  'eq, 1 row': { path: (id) => `?index=email&eq=${emailOf(id)}`, rows: 1 },
  'top ten': { path: () => '?index=total&reverse&limit=10', rows: 10 },
  'range, 100 rows': { path: (id) => `?index=total&from=${totalOf(id) >>> 1}&limit=100`, rows: 100 },
};

async function load(url: string, from: number, below: number): Promise<void> {
  for (let at = from; at < below; at += writeRows) {
    const ids = Array.from({ length: Math.min(writeRows, below - at) }, (_, step) => at + step);
    const records = ids.map((id) => ({ key: id, value: { email: emailOf(id), total: totalOf(id) } }));
    await ask(`${url}/topics/people/records`, { records });
  }
  await ask(`${url}/stores/people?limit=1&after=now&timeout=60s`);
}

async function time(url: string, count: number, { path, rows }: (typeof queries)[string]): Promise<string> {
  const ms: number[] = [];
  for (let at = 0; at < 2 * requests; at++) {
    const startedAt = performance.now();
    const answer = await ask<{ rows?: unknown[] }>(`${url}/stores/people${path(totalOf(at) % count)}`);
    ms.push(performance.now() - startedAt);
    if (answer.rows?.length !== rows) throw new Error(`a query gave ${answer.rows?.length} rows, and not ${rows}`);
  }
  // The first half warms the compiler up.
  return spread(ms.slice(requests));
}

const stateDir = mkdtempSync(join(tmpdir(), 'stillwell-bench-'));
const table: Record<string, Record<string, string>> = {};

async function withInstance(use: (url: string) => Promise<void>): Promise<void> {
  const { url, stop } = await runApp('indexed-app.mjs', ['--state-dir', stateDir]);
  await use(url).finally(stop);
}

try {
  for (const [from, count] of [
    [0, small],
    [small, 10 * small],
  ] as const) {
    await withInstance((url) => load(url, from, count));
    // After a restart, every row comes from the store's file and none from a buffer.
    await withInstance(async (url) => {
      for (const [name, query] of Object.entries(queries))
        table[name] = { ...table[name], [`${count.toLocaleString('en')} rows`]: await time(url, count, query) };
    });
  }
} finally {
  rmSync(stateDir, { recursive: true });
}
console.log(`Milliseconds over HTTP, median / 95th percentile of ${requests} requests in a row; 4 partitions:`);
console.table(table);

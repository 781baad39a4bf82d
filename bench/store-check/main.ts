// Times the check that comes before a store opens: npm run bench:store-check -- ROWS PARTITIONS
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import type { Row } from '../../src/model/record.ts';
import { keptStores, lmdbFolder } from '../../src/state/lmdb/lmdb-folder.ts';

const [rows = 1_500_000, count = 4] = process.argv.slice(2).map(Number);
const rowsPerWrite = 100_000;
const row: Row = { value: 'v'.repeat(99), timestamp: 0 };
const partitions = [...Array(count).keys()];
const path = mkdtempSync(join(tmpdir(), 'stillwell-bench-'));
const folder = lmdbFolder(path);

try {
  for (const partition of partitions) {
    const store = await folder.open('rows', partition, true);
    for (let done = 0; done < rows / count; done += rowsPerWrite) {
      const length = Math.min(rowsPerWrite, rows / count - done);
      const keys = Array.from({ length }, (_, n) => String(done + n).padStart(16, '0'));
      await store.write(new Map(keys.map((key) => [key, row])), { changelogId: 'id', offset: 1, currentAtMs: 0 });
    }
    await store.close();
  }

  const delay = monitorEventLoopDelay({ resolution: 1 });
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  delay.enable();
  await keptStores(path, ['rows']);
  const stores = await Promise.all(partitions.map((partition) => folder.open('rows', partition, true)));
  const { user, system } = process.cpuUsage(cpuBefore);
  const figures = { ms: performance.now() - startedAt, cpuMs: (user + system) / 1000, longestStallMs: delay.max / 1e6 };
  console.log(
    JSON.stringify({ rows, partitions: count, ...figures }, (_, it) => (typeof it === 'number' ? Math.round(it) : it)),
  );
  await Promise.all(stores.map((store) => store.close()));
} finally {
  rmSync(path, { recursive: true, force: true });
}

import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { LmdbStore } from '../../src/state/lmdb/lmdb-store.ts';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';
import { tempDir } from '../support/temp-dir.ts';

const text = { key: codec.string(), value: codec.string() };
const recordsFor = (keys, value = 'v') => [...keys].map((key) => ({ key, value }));

function tableApp(site, topic = 'in', partitions = 1) {
  const app = topology(site.id, text);
  app.table(site.topic(topic), { partitions, store: 'rows' });
  return app;
}

/** Runs the app over some more records, stops it, and gives its rows. */
async function runOver(site, records, app = tableApp(site)) {
  const handle = await site.start(app);
  await handle.produce(site.topic('in'), records);
  const rows = Object.fromEntries(await rowsOf(handle.store('rows')));
  await handle.close();
  return rows;
}

const storesOf = (site) => join(site.stateDir, 'stores');

/** Gives a way to put the stores back as they are now, which is how a crash leaves them: behind the log. */
function snapshot(site) {
  const copy = tempDir();
  cpSync(storesOf(site), copy, { recursive: true });
  return (into = site) => {
    rmSync(storesOf(into), { recursive: true, force: true });
    cpSync(copy, storesOf(into), { recursive: true });
  };
}

describe.each(logKinds)('a restart on the %s log', (kind) => {
  test('replays nothing after a clean stop, and otherwise only the tail', async () => {
    const site = appSite(kind);
    await runOver(site, recordsFor('abcdef'));
    const putBack = snapshot(site);
    const rows = await runOver(site, [...recordsFor('a', null), ...recordsFor('b', ''), ...recordsFor('g', '\ufeff')]);
    expect(rows).toEqual({ b: '', c: 'v', d: 'v', e: 'v', f: 'v', g: '\ufeff' });
    expect(site.logged('replayed a changelog')).toEqual([]);
    putBack();
    expect(await runOver(site, [])).toEqual(rows);
    expect(site.logged('replayed a changelog')).toMatchObject([{ store: 'rows', records: 3 }]);
  });

  test('rebuilds a store so old that compaction may have dropped a tombstone that it lacks', async () => {
    const site = appSite(kind);
    await runOver(site, recordsFor('ab'));
    const store = await LmdbStore.open(join(storesOf(site), site.id, 'rows', '0'), true);
    await store.write(new Map(), { ...store.stamp, currentAtMs: 0 });
    await store.close();
    const putBack = snapshot(site);
    // A partition's last record is never dropped, so another follows the tombstone.
    await runOver(site, [...recordsFor('a', null), ...recordsFor('b')]);
    putBack();
    const rebuildsBefore = site.logged('too old').length;
    expect(await runOver(site, [])).toEqual({ b: 'v' });
    expect(site.logged('too old')).toHaveLength(rebuildsBefore + 1);
  });

  test('refuses state that was built from another log', async () => {
    const [site, elsewhere] = [appSite(kind), appSite()];
    await runOver({ ...site, start: elsewhere.start }, recordsFor('a'));
    await runOver(site, recordsFor('xyz'));
    snapshot(elsewhere)(site);
    await expect(site.start(tableApp(site))).rejects.toMatchObject({ code: 'STATE_MISMATCH' });
    rmSync(storesOf(site), { recursive: true });
    expect(Object.keys(await runOver(site, []))).toEqual([...'xyz']);
  });

  test('refuses an input with another partition count than its state, and creates nothing', async () => {
    const site = appSite(kind);
    await runOver(site, recordsFor('a'));
    await expect(site.start(tableApp(site, 'wider', 2))).rejects.toMatchObject({
      code: 'STATE_MISMATCH',
      message: expect.stringMatching(/2 partitions.*changelog has 1/),
    });
    expect(await site.partitionCounts([site.topic('wider')])).toEqual([undefined]);
  });

  test('carries counts on when an operator is added before them, even one that repartitions', async () => {
    const site = appSite(kind);
    const steps = [(s) => s, (s) => s.filter(() => true), (s) => s.map((value, key) => ({ key, value })), (s) => s];
    for (const [n, step] of steps.entries()) {
      const app = topology(site.id, text);
      step(app.stream(site.topic('in'), { partitions: 3 }))
        .groupByKey()
        .count({ store: 'rows' });
      expect(await runOver(site, recordsFor('abca'), app)).toEqual({ a: 2 * n + 2, b: n + 1, c: n + 1 });
    }
  });
});

test('a new store never calls a key absent while it works through earlier input', async () => {
  const site = appSite();
  const keys = Array.from({ length: 30_000 }, (_, n) => `${n}`);
  await site.write('in', recordsFor(keys));
  const app = topology(site.id, text);
  app
    .stream('in')
    .groupBy((_, key) => `new ${key}`)
    .count({ store: 'counts' });
  const counts = (await site.start(app)).store('counts');
  expect(await counts.get('new 29999', { timeout: '30s' })).toBe(1);
  expect(await counts.get('absent', now)).toBeUndefined();
});

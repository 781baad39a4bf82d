import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';

const text = { key: codec.string(), value: codec.string() };

describe.each(logKinds)('a small buffer on the %s log', (kind) => {
  test('state many times its size stays exact, and is restored through it', async () => {
    const site = appSite(kind);
    const app = topology(site.id, text);
    app
      .stream(site.topic('in'), { partitions: 3 })
      .groupBy((value) => value.slice(0, 5))
      .reduce((all, value) => all + value, { store: 'joined' });
    const values = Array.from({ length: 4000 }, (_, n) => String(n).padStart(5, '0').repeat(100));
    const records = values.map((value) => ({ key: null, value }));
    const check = async (handle) => {
      const rows = await rowsOf(handle.store('joined'));
      expect(rows).toHaveLength(values.length);
      expect(rows.filter(([, all], n) => all !== values[n].repeat(3))).toEqual([]);
    };

    const handle = await site.start(app, { bufferMib: 1 });
    for (let round = 0; round < 3; round++) await handle.produce(site.topic('in'), records);
    await check(handle);
    await handle.close();
    rmSync(join(site.stateDir, 'stores'), { recursive: true });
    await check(await site.start(app, { bufferMib: 1 }));
  });
});

test('a fetch larger than the buffer, finished just before a commit, does not block later input', async () => {
  const site = appSite();
  const app = topology(site.id, text);
  const outlastsSlice = (value) => {
    if (value === 'last') for (const until = performance.now() + 5; performance.now() < until; );
    return true;
  };
  app.stream('in', { partitions: 1 }).filter(outlastsSlice).groupByKey().count({ store: 'counts' });
  const handle = await site.start(app, { bufferMib: 1, commitInterval: 0 });
  await handle.store('counts').get('a');
  // A task looks at the clock every 64 records, so its turn ends on this fetch's last one.
  const large = Array(63).fill({ key: 'a', value: 'x'.repeat(8000) });
  for (let round = 1; round <= 3; round++) {
    await handle.produce('in', [...large, { key: 'a', value: 'last' }]);
    expect(await handle.store('counts').get('a', now)).toBe(64 * round);
  }
});

test('a task that stops on a large row does not block the others', async () => {
  const site = appSite();
  const app = topology(site.id, text);
  app
    .table('in', { partitions: 1, store: 'rows' })
    .toStream()
    .filter((value) => value.at(9).length > 0);
  app.table('other', { partitions: 1, store: 'others' });
  const handle = await site.start(app, { bufferMib: 1 });
  await handle.produce('in', [{ key: 'a', value: 'x'.repeat(60_000) }]);
  await handle.store('rows').get('a', now);
  await handle.produce('in', [{ key: 'a', value: 'short' }]);
  await expect.poll(() => site.logged('a task stopped')).toHaveLength(1);
  await handle.produce('other', [{ key: 'b', value: 'fine' }]);
  expect(await handle.store('others').get('b', now)).toBe('fine');
});

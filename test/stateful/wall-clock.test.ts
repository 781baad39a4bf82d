import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { codec, topology, windows } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';
import { faultInjection } from '../support/faults.ts';

const inject = faultInjection();
const text = { key: codec.string(), value: codec.string() };
const at = (...times) => times.map((timestamp) => ({ key: 'a', value: 'v', timestamp }));

/** Starts as if on another machine, with nothing but the log. */
async function move(site, handle, app) {
  await handle.close();
  rmSync(join(site.stateDir, 'stores'), { recursive: true });
  return site.start(app);
}

function countingApp(site, idleClose) {
  const app = topology(site.id, text);
  app
    .stream(site.topic('in'), { partitions: 2 })
    .groupByKey()
    .windowedBy(windows.tumbling({ size: '1s', idleClose }))
    .count({ store: 'counts', late: site.topic('late') })
    .suppress()
    .toStream()
    .map((count, { window }) => ({ key: null, value: `${window.start}: ${count}` }))
    .to(site.topic('out'));
  return app;
}

async function windowsOf(handle) {
  const found = [];
  for await (const { window, value, closed } of handle.store('counts').scan(now))
    found.push([window.start, value, closed]);
  return found;
}

describe.each(logKinds)('on the %s log', (kind) => {
  const valuesOf = async (faults, topic) => (await faults.read(topic)).map(({ value }) => value);

  test('quiet input gives one final result with idle close, and none again after a restart', async () => {
    const [site, faults] = [appSite(kind), inject()];
    const app = countingApp(site, '100ms');
    let handle = await site.start(app);
    await handle.produce(site.topic('in'), at(1000, 1100, 1200, 1900));
    await expect.poll(() => valuesOf(faults, site.topic('out'))).toEqual(['1000: 4']);

    handle = await move(site, handle, app);
    await handle.produce(site.topic('in'), at(1950, 5900));
    await expect.poll(() => valuesOf(faults, site.topic('out'))).toEqual(['1000: 4', '5000: 1']);
    expect(await faults.read(site.topic('late'))).toMatchObject([{ timestamp: 1950 }]);
  });

  test('without idle close the window shows as open, and once closed it stays so after a move', async () => {
    const [site, faults] = [appSite(kind), inject()];
    const app = countingApp(site);
    let handle = await site.start(app);
    await handle.produce(site.topic('in'), at(1000, 1100, 1200, 1900));
    expect(await windowsOf(handle)).toEqual([[1000, 4, false]]);
    await handle.produce(site.topic('in'), at(Date.now() + 2 * 3_600_000));
    expect(await windowsOf(handle)).toEqual([[1000, 4, false]]);
    expect(site.logged('dead-letter')).toMatchObject([
      { code: 'INVALID_TIMESTAMP', cause: expect.stringContaining('maxFuture') },
    ]);
    expect(await faults.read(site.topic('out'))).toEqual([]);

    await handle.produce(site.topic('in'), at(2000));
    await faults.processed();
    handle = await move(site, handle, app);
    await handle.produce(site.topic('in'), at(1999));
    expect(await windowsOf(handle)).toEqual([
      [1000, 4, true],
      [2000, 1, false],
    ]);
    expect(await valuesOf(faults, site.topic('out'))).toEqual(['1000: 4']);
    expect(site.logged('too late')).toMatchObject([{ store: 'counts', total: 1 }]);
  });

  test('rows expire by the wall clock with no input, also where the deadline passed while it was down', async () => {
    const [site, faults] = [appSite(kind), inject()];
    const app = topology(site.id, text);
    const expiry = { at: (value) => Number(value) || null, by: 'wall-clock' };
    app.table(site.topic('in'), { partitions: 1, store: 'rows', expiry }).toStream().to(site.topic('out'));
    let handle = await site.start(app);
    const row = (key, inMs) => ({ key, value: String(Date.now() + inMs) });
    await handle.produce(site.topic('in'), [row('soon', 200), { key: 'kept', value: 'never' }]);
    await expect.poll(() => rowsOf(handle.store('rows'))).toEqual([['kept', 'never']]);
    await handle.produce(site.topic('in'), [row('later', 1000)]);
    await faults.processed();
    handle = await move(site, handle, app);
    await expect.poll(() => rowsOf(handle.store('rows'))).toEqual([['kept', 'never']]);
    const tombstones = (await faults.read(site.topic('out'))).filter(({ value }) => value === null);
    expect(tombstones.map(({ key }) => key)).toEqual(['soon', 'later']);
  });

  test('a schedule runs with no input, and its writes commit exactly once through failed commits', async () => {
    const failures = [undefined, undefined, 'before', undefined, 'after'];
    const [site, faults] = [appSite(kind), inject({ failure: () => failures.shift() })];
    const app = topology(site.id, text);
    const tick = (_, { stores, forward }) => {
      const value = String(Number(stores.ticks.get('n') ?? 0) + 1);
      stores.ticks.put('n', value);
      forward({ key: 'n', value });
    };
    app
      .stream(site.topic('in'), { partitions: 1 })
      .process({
        stores: { ticks: app.keyValueStore('ticks') },
        process() {},
        schedules: [{ every: '30ms', by: 'wall-clock', run: tick }],
      })
      .to(site.topic('out'));
    await site.start(app);
    await expect.poll(async () => (await valuesOf(faults, site.topic('out'))).slice(0, 8)).toEqual([...'12345678']);
    expect(faults.failed()).toBe(2);
  });

  test('a topic chosen by record is created, and gets each record once', async () => {
    const [site, faults] = [appSite(kind), inject()];
    const app = topology(site.id, text);
    const stream = app.stream(site.topic('in'), { partitions: 2 });
    stream.groupByKey().count({ store: 'counts' });
    stream.to((value) => site.topic(value));
    const handle = await site.start(app);
    await handle.produce(
      site.topic('in'),
      [...'xyxzyx'].map((value, n) => ({ key: `k${n % 2}`, value })),
    );
    expect(await rowsOf(handle.store('counts'))).toEqual([
      ['k0', 3],
      ['k1', 3],
    ]);
    for (const all of ['xxx', 'yy', 'z']) expect(await valuesOf(faults, site.topic(all[0]))).toEqual([...all]);
  });
});

import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';
import { faultInjection } from '../support/faults.ts';
import { seeded } from '../support/seeded.ts';

const inject = faultInjection();

function joinApp(site) {
  const app = topology(site.id, { key: codec.string(), value: codec.json() });
  const left = app.table(site.topic('left'), { partitions: 3 });
  const right = app.table(site.topic('right'), { partitions: 2 });
  const joined = left.join(
    right,
    ({ to }) => to,
    ({ n, to }, row) => ({ n, to, row }),
    { store: 'joined' },
  );
  joined.toStream().to(site.topic('out'));
  return app;
}

describe.each(logKinds)('a foreign-key join on the %s log', (kind) => {
  test('is absent, present and absent as a reference goes from null to a row and back', async () => {
    inject();
    const site = appSite(kind);
    const handle = await site.start(joinApp(site));
    await handle.produce(site.topic('right'), [{ key: 'c', value: 'C' }]);
    const seen = [];
    for (const to of [null, 'c', null]) {
      await handle.produce(site.topic('left'), [{ key: 'a', value: { n: 1, to } }]);
      seen.push(await handle.store('joined').get('a', now));
    }
    expect(seen).toEqual([undefined, { n: 1, to: 'c', row: 'C' }, undefined]);
  });

  test('never pairs a row with another key’s, or goes back in time, under racing updates', async () => {
    const random = seeded(kind);
    const faults = inject({ stepsPerCommit: () => 1 + random(150) });
    const site = appSite(kind);
    const handle = await site.start(joinApp(site), { commitInterval: 1 });
    const tables = { left: new Map(), right: new Map() };
    let serial = 0;
    const race = async (side, keys, makeValue) => {
      for (let round = 0; round < 15; round++) {
        const records = Array.from({ length: 1 + random(60) }, () => `${side[0]}${random(keys)}`).map((key) => ({
          key,
          value: random(8) === 0 ? null : makeValue(key),
        }));
        for (const { key, value } of records) tables[side].set(key, value);
        await handle.produce(site.topic(side), records);
      }
    };
    await Promise.all([
      race('left', 10, () => ({ n: serial++, to: random(8) === 0 ? null : `r${random(4)}` })),
      race('right', 4, (key) => ({ key, version: serial++ })),
    ]);

    const expected = [...tables.left].flatMap(([key, value]) =>
      tables.right.get(value?.to) ? [[key, { ...value, row: tables.right.get(value.to) }]] : [],
    );
    expect(await rowsOf(handle.store('joined'))).toEqual(expected.toSorted(([a], [b]) => a.localeCompare(b)));
    const updates = (await faults.read(site.topic('out'))).flatMap(({ key, value }) =>
      value ? [{ key, ...JSON.parse(value) }] : [],
    );
    expect(updates.length).toBeGreaterThan(10);
    for (const [at, { key, n, to, row }] of updates.entries()) {
      const earlier = updates.slice(0, at).filter((update) => update.key === key);
      expect(row.key).toBe(to);
      expect(n).toBeGreaterThanOrEqual(earlier.at(-1)?.n ?? 0);
      expect(row.version).toBeGreaterThanOrEqual(earlier.findLast((update) => update.to === to)?.row.version ?? 0);
    }
  });

  test('a large fan-out spans commits and a failure, and `after` waits for all of it', async () => {
    let stepsPerCommit = Number.POSITIVE_INFINITY;
    const failures = [];
    const faults = inject({ stepsPerCommit: () => stepsPerCommit, failure: () => failures.shift() });
    const site = appSite(kind);
    const app = topology(site.id, { key: codec.string(), value: codec.json() });
    const [left, right] = ['left', 'right'].map((side) => app.table(site.topic(side), { partitions: 1 }));
    left.join(
      right,
      (to) => to,
      (_, row) => row,
      { store: 'joined' },
    );
    let handle = await site.start(app);
    await handle.produce(
      site.topic('left'),
      Array.from({ length: 300 }, (_, n) => ({ key: `l${n}`, value: 'hot' })),
    );
    await faults.processed();
    stepsPerCommit = 2;
    handle = await site.start(app, { commitInterval: 1 });
    failures.push(undefined, 'after');
    const { position } = await handle.produce(site.topic('right'), [{ key: 'hot', value: 'new' }]);
    const answers = `${site.id}-joined-answers-repartition`;
    const [{ barriers }] = faults.runtimes();
    await barriers.passed([{ topic: site.topic('right'), partition: 0, offset: 1 }], {
      signal: AbortSignal.timeout(30_000),
    });
    stepsPerCommit = Number.POSITIVE_INFINITY;
    expect((await faults.read(answers)).filter(({ value }) => value.includes('new'))).toHaveLength(300);
    const rows = await rowsOf(handle.store('joined'), { after: position, timeout: '30s' });
    expect(rows.filter(([, value]) => value === 'new')).toHaveLength(300);
  });
});

import fc from 'fast-check';
import { codec, Type, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { partitionFor } from '../../src/model/partitioner.ts';
import { client } from '../api/shop.ts';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';

const Totals = Type.Object({ records: Type.Integer(), sum: Type.Integer() });

/** Each fault strikes after its record has had other effects: an output, a count and a change in place. */
function summing(site, fault, options = {}) {
  const app = topology(site.id, { key: codec.string(), value: codec.json(), ...options });
  const source = app.stream(site.topic('in'), { partitions: 3 });
  source.to(site.topic('out'));
  source.groupByKey().count({ store: 'counts' });
  const add = (totals, value) => {
    totals.records++;
    totals.sum += Math.abs(value);
    return value < 0 ? fault(totals) : totals;
  };
  source.groupByKey().aggregate({ store: 'totals', value: codec.json(Totals), initial, add });
  return app;
}

const initial = () => ({ records: 0, sum: 0 });
const throwing = () => {
  throw new Error('negative');
};
const unwritable = (totals) => Object.assign(totals, { sum: Number.NaN });
const faults = [
  { name: 'throws', fault: throwing, cause: /negative/ },
  { name: 'leaves a value that cannot be written', fault: unwritable, cause: /store totals.*sum/ },
  { name: 'returns nothing', fault: () => undefined, cause: /returned nothing/ },
  { name: 'returns a promise', fault: () => Promise.reject(new Error('late')), cause: /promise/ },
];

describe.each(logKinds)('callbacks that fail on the %s log', (kind) => {
  test.each(kind === 'kafka' ? faults.slice(0, 2) : faults)(
    'one that $name stops its task exactly there, while the others go on',
    async ({ fault, cause }) => {
      const site = appSite(kind);
      const topic = site.topic('in');
      const home = partitionFor('a', 3);
      const other = [...'bcdef'].find((key) => partitionFor(key, 3) !== home);
      const records = [1, 2, -4, 8].map((value) => ({ key: 'a', value }));
      const handle = await site.start(summing(site, fault));
      await handle.produce(topic, records);
      await expect.poll(() => site.logged('a task stopped')).toHaveLength(1);
      expect(site.logged('a task stopped')[0].cause).toContain(`${topic}:${home}:2`);
      expect(site.logged('a task stopped')[0].cause).toMatch(cause);

      const after = `${topic}:${home}:1`;
      expect(await handle.store('totals').get('a', { after })).toEqual({ records: 2, sum: 3 });
      expect(await handle.store('counts').get('a')).toBe(2);
      const { position } = await handle.produce(topic, [{ key: other, value: 16 }]);
      expect(await handle.store('counts').get(other, { after: position })).toBe(1);
      expect((await site.read(site.topic('out'))).map(({ value }) => value).sort()).toEqual(['1', '16', '2']);

      const mended = await site.start(summing(site, (totals) => totals));
      expect(await mended.store('totals').get('a', now)).toEqual({ records: 4, sum: 15 });
    },
  );

  test('the cluster route shows why, and the instance is ready and readable, also after a restart', async () => {
    const site = appSite(kind);
    const topic = site.topic('in');
    const home = partitionFor('a', 3);
    const other = [...'bcdef'].find((key) => partitionFor(key, 3) !== home);
    for (const run of [1, 2]) {
      const handle = await site.start(summing(site, throwing), { port: 0 });
      const { get } = client(handle.url);
      if (run === 1)
        await handle.produce(
          topic,
          [1, -2, 4].map((value) => ({ key: 'a', value })),
        );
      await expect.poll(() => site.logged('a task stopped')).toHaveLength(run);
      expect(site.logged('a task stopped').at(-1)).toMatchObject({
        code: 'CALLBACK_FAILED',
        err: new Error('negative'),
      });

      const { position } = await handle.produce(topic, [{ key: other, value: 1 }]);
      expect((await get(`/stores/counts/${other}?after=${position}`)).body.value).toBe(run);
      expect((await get(`/stores/totals/a?after=${topic}:${home}:0`)).body).toMatchObject({
        value: { sum: 1 },
        stale: false,
      });
      const { partitions } = (await get('/cluster/stores/totals')).body;
      expect(partitions.filter(({ state }) => state === 'stopped')).toMatchObject([
        { partition: home, error: expect.stringMatching(`${topic}:${home}:1: .*negative; mend the app`) },
      ]);
      expect([(await get('/readyz')).status, (await get('/healthz')).status]).toEqual([200, 200]);
    }
    expect((await site.read(site.topic('out'))).map(({ value }) => value)).toEqual(['1', '1', '1']);
  });

  test('a read that waits for a stopped task upstream is told why it waits in vain', async () => {
    const site = appSite(kind);
    const app = topology(site.id, { key: codec.string(), value: codec.json() });
    app.stream(site.topic('in'), { partitions: 1 }).groupBy(throwing).count({ store: 'counts' });
    const handle = await site.start(app);
    await handle.produce(site.topic('in'), [{ key: 'a', value: 1 }]);
    await expect.poll(() => site.logged('a task stopped')).toHaveLength(1);
    const failure = () =>
      handle
        .store('counts')
        .get('a', { after: 'now', timeout: 300 })
        .catch(({ code, message }) => `${code} ${message}`);
    await expect.poll(failure).toMatch(/^UNAVAILABLE .*stopped at .*:0:0: .*negative; mend the app/);
  });

  test.each([
    { share: 'rare', oneIn: 900 },
    { share: 'very many', oneIn: 3 },
  ])('with onCallbackError dead-letter, $share bad records leave no trace in the results', async ({ oneIn }) => {
    const site = appSite(kind);
    const keys = fc.sample(fc.tuple(fc.constantFrom(...'abcdefgh'), fc.noBias(fc.nat(oneIn - 1))), {
      seed: 1,
      numRuns: 9000,
    });
    const records = keys.map(([key, dice], n) => ({ key, value: dice === 0 ? -n - 1 : n }));
    const fault = (totals) => (totals.sum % 2 === 0 ? throwing() : unwritable(totals));
    const handle = await site.start(summing(site, fault, { onCallbackError: 'dead-letter' }));
    // A foreign partition for some, so that rollbacks cover two inputs.
    for (let at = 0; at < records.length; at += 3000) {
      const part = records.slice(at, at + 3000).map((record, n) => (n % 5 ? record : { ...record, partition: n % 3 }));
      await handle.produce(site.topic('in'), part);
    }

    const [kept, bad] = [records.filter(({ value }) => value >= 0), records.filter(({ value }) => value < 0)];
    const totals = {};
    for (const { key, value } of kept) {
      totals[key] = { records: (totals[key]?.records ?? 0) + 1, sum: (totals[key]?.sum ?? 0) + value };
    }
    expect(bad.length).toBeGreaterThan(3);
    expect(Object.fromEntries(await rowsOf(handle.store('totals')))).toEqual(totals);
    const numbers = (list) => list.map(({ value }) => Number(value)).sort((a, b) => a - b);
    expect(numbers(await site.read(site.topic('out')))).toEqual(numbers(kept));
    expect(numbers(await site.read(`${site.id}-dead-letters`))).toEqual(numbers(bad));
  });
});

test.each([
  { cause: /map\(\) must return/, build: (source) => source.map((value) => [value, value]).to('out') },
  { cause: /filter\(\) returned a promise/, build: (source) => source.filter(() => Promise.resolve(false)).to('out') },
  { cause: /topic out.*must be string/, build: (source) => source.mapValues(() => 5).to('out') },
])('a task stops and says: $cause', async ({ build, cause }) => {
  const site = appSite();
  const app = topology(site.id, { key: codec.string(), value: codec.string() });
  build(app.stream('in'));
  await (await site.start(app)).produce('in', [{ key: 'k', value: 'v' }]);
  await expect.poll(() => site.logged('a task stopped')).toMatchObject([{ cause: expect.stringMatching(cause) }]);
  expect(await site.read('out')).toEqual([]);
});

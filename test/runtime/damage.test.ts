import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { damages, replaceText } from '../disk/damage.ts';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';
import { tempDir } from '../support/temp-dir.ts';

const text = { key: codec.string(), value: codec.string() };
const storesOf = (site) => join(site.stateDir, 'stores');
const fileOf = (site, store, partition = 0) => join(storesOf(site), site.id, store, String(partition), 'data.mdb');
const rebuilt = (site) =>
  site.logged('rebuilding a damaged store').map(({ store, partition }) => `${store}/${partition}`);

const all = [
  ...Object.values(damages),
  (file) => replaceText(file, 'value', 'valuE'),
  (file) => replaceText(file, 'key-', 'kez-'),
];

describe.each(logKinds)('damaged stores on the %s log', (kind) => {
  test('each kind of damage is found and mended, after a clean stop and in stores that a crash left behind', async () => {
    const site = appSite(kind);
    const app = topology(site.id, text);
    app.table(site.topic('in'), { partitions: all.length + 1, store: 'rows' });
    // A global table has one file, so there is one for each kind of damage that LMDB would take differently.
    const globals = [1, 4, 7, 9].map((n) => ({ store: `global${n}`, damage: all[n] }));
    for (const { store } of globals) app.globalTable(site.topic(store), { partitions: 1, store });
    const topics = ['in', ...globals.map(({ store }) => store)];
    const model = new Map();

    async function runOver(from, count) {
      const handle = await site.start(app);
      const read = (store) => rowsOf(handle.store(store));
      for (const store of ['rows', ...topics.slice(1)]) {
        if (from > 0) expect(await handle.store(store).get('key-1000')).toBe(model.get('key-1000'));
      }
      const records = Array.from({ length: count }, (_, n) => ({
        key: `key-${1000 + from + n}`,
        value: 'value'.padEnd(300),
      }));
      for (const { key, value } of records) model.set(key, value);
      await Promise.all(topics.map((topic) => handle.produce(site.topic(topic), records)));
      for (const store of ['rows', ...topics.slice(1)]) expect(await read(store)).toEqual([...model]);
      await handle.close();
    }
    function damageAll() {
      for (const [partition, damage] of all.entries()) damage(fileOf(site, 'rows', partition));
      for (const { store, damage } of globals) damage(fileOf(site, store));
      return [...[...all.keys()].map((partition) => `rows/${partition}`), ...globals.map(({ store }) => `${store}/0`)];
    }

    await runOver(0, 600);
    const behind = tempDir();
    cpSync(storesOf(site), behind, { recursive: true });
    const first = damageAll();
    await runOver(600, 50);
    rmSync(storesOf(site), { recursive: true });
    cpSync(behind, storesOf(site), { recursive: true });
    const second = damageAll();
    await runOver(650, 50);
    await runOver(700, 1);
    expect(rebuilt(site).sort()).toEqual([...first, ...second].sort());
  });

  test('damage that a read or an operator meets while running leads to a rebuild, and to no dead letter', async () => {
    const site = appSite(kind);
    const app = topology(site.id, { ...text, onCallbackError: 'dead-letter' });
    const globalOf = (store) => app.globalTable(site.topic(store), { partitions: 1, store });
    const [joined] = [globalOf('joined'), globalOf('asked')];
    app.table(site.topic('rows'), { partitions: 1, store: 'rows' });
    app.stream(site.topic('counts'), { partitions: 1 }).groupByKey().count({ store: 'counts' });
    const orders = app.stream(site.topic('orders'), { partitions: 1 });
    orders.groupByKey().count({ store: 'orders' });
    orders
      .leftJoin(
        joined,
        (_, key) => key,
        (_, row) => `${row}`,
      )
      .toTable({ store: 'met', value: codec.string() });
    const seen = app.keyValueStore('seen', { value: codec.string() });
    app.stream(site.topic('seen'), { partitions: 1 }).process({
      stores: { seen },
      process(value, key, { stores }) {
        try {
          stores.seen.put(key, (stores.seen.get(key) ?? '') + value);
        } catch {
          // It must not get away with skipping the record.
        }
      },
    });
    const stores = ['joined', 'asked', 'rows', 'counts', 'seen'];
    const record = { key: 'the-key', value: 'the-value' };

    const before = await site.start(app);
    for (const store of stores) await before.produce(site.topic(store), [record]);
    for (const store of stores) await before.store(store).get(record.key, now);
    const handle = await site.start(app);
    for (const store of stores) replaceText(fileOf(site, store), 'the-key', 'the-kez');

    for (const store of ['rows', 'asked']) expect(await handle.store(store).get(record.key, now)).toBe(record.value);
    for (const topic of ['counts', 'orders', 'seen']) await handle.produce(site.topic(topic), [record]);
    await expect.poll(() => rebuilt(site).sort()).toEqual(stores.map((store) => `${store}/0`).sort());
    const results = ['counts', 'orders', 'met', 'seen'].map((store) => handle.store(store).get(record.key, now));
    expect(await Promise.all(results)).toEqual([2, 1, record.value, record.value.repeat(2)]);
    expect(site.logged('stopped')).toEqual([]);
    expect(await site.read(`${site.id}-dead-letters`)).toEqual([]);
  });
});

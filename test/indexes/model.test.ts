import { start } from 'stillwell';
import { expect, onTestFinished, test } from 'vitest';
import { silentLogger } from '../../src/model/logger.ts';
import { json, range, settled } from '../cluster/deployment.ts';
import { brokers, describeKafka, silenceTimeout, uniqueName } from '../support/kafka.ts';
import { freePort } from '../support/process.ts';
import { seeded } from '../support/seeded.ts';
import { tempDir } from '../support/temp-dir.ts';
import { everyKind, idOf, isAscending, Model, scanOf, stores } from './model.ts';

/** Keeps a scan of each store open, and takes their pages in turns with writes, from any instance that is `live`. */
function scanner(id, seed) {
  const random = seeded(seed);
  const model = new Model(random);
  const open = new Map();
  const live = [];
  const totals = { rows: 0, spanning: 0 };
  let moves = 0;

  async function write(store, count) {
    const changes = range(count).map(() => model.change(store));
    for (const { row } of changes) open.get(store)?.changed.add(idOf(row));
    await json(`${model.pick(live).url}/topics/${id}.${store}/records`, { records: changes.map((it) => it.record) });
  }

  async function page(store, limit) {
    const scan = open.get(store) ?? { query: model.query(store), before: model.rowsOf(store), moves, rows: [] };
    scan.changed ??= new Set();
    open.set(store, scan);
    const terms = scan.cursor ? { cursor: scan.cursor } : { after: 'now' };
    const given = Object.entries({ ...scan.query, ...terms, limit, consistency: 'active', timeout: '60s' });
    const query = new URLSearchParams(given.filter(([, value]) => value !== undefined));
    const { rows, next } = await json(`${model.pick(live).url}/stores/${store}?${query}`);
    expect(rows.length).toBeLessThanOrEqual(limit);
    for (const { key, value, window, partition = 0, indexKey } of rows)
      scan.rows.push({ key, value, start: window?.start ?? 0, partition, indexKey });
    scan.cursor = next;
    if (next === null) finish(store, scan);
  }

  function finish(store, { query, before, rows, changed, moves: movesBefore }) {
    const what = `${store} ${JSON.stringify(query)}`;
    const isUnchanged = (row) => !changed.has(idOf(row));
    expect(rows.filter(isUnchanged), what).toEqual(scanOf(before, query).filter(isUnchanged));
    expect(isAscending(query.reverse ? rows.toReversed() : rows), what).toBe(true);
    // A row that changed may be missed or met twice, but never under an entry that its value does not have.
    for (const row of rows) expect(scanOf([row], query), what).toContainEqual(row);
    totals.rows += rows.length;
    if (moves > movesBefore) totals.spanning++;
    open.delete(store);
  }

  return {
    live,
    totals,
    fill: () => Promise.all(stores.map((store) => write(store, store === 'windowed' ? 400 : 120))),
    moved: () => moves++,
    async steps(count) {
      for (const _ of range(count)) {
        const store = model.pick(stores);
        if (open.has(store) && random(3) === 0) await write(store, 1 + random(3));
        await page(store, 1 + random(model.pick([2, 10, 60])));
      }
    },
    async drain() {
      for (const store of stores) while (open.has(store)) await page(store, 50);
    },
  };
}

async function started(id, options) {
  const handle = await start(everyKind(id), { commitInterval: 10, logger: silentLogger, ...options });
  onTestFinished(() => handle.close());
  return handle;
}

const seeds = range(Number(process.env.STILLWELL_TEST_SEEDS ?? 1));

test.each(seeds)('scans give each unchanged row once and in order, through restarts, seed %i', async (seed) => {
  const { live, totals, fill, moved, steps, drain } = scanner('app', seed);
  const options = { stateDir: tempDir(), port: 0 };
  live.push(await started('app', options));
  await fill();
  for (const _ of range(2)) {
    await steps(120);
    await live.pop().close();
    live.push(await started('app', options));
    moved();
  }
  await steps(60);
  await drain();
  expect(totals.rows).toBeGreaterThan(1000);
  expect(totals.spanning).toBeGreaterThan(0);
});

describeKafka('on Kafka', () => {
  test.each(seeds)('scans give each unchanged row once and in order while partitions move, seed %i', async (seed) => {
    const id = uniqueName('scans');
    const { live, totals, fill, moved, steps, drain } = scanner(id, `kafka ${seed}`);
    const place = async () => ({ brokers, silenceTimeout, stateDir: tempDir(), port: await freePort() });
    const places = [await place(), await place()];
    const join = async (at) => {
      const handle = await started(id, places[at]);
      await settled([...live, handle], ['table']);
      return [handle];
    };
    const leave = async () => {
      await live.shift().close();
      return [];
    };
    live.push(await started(id, places[0]));
    await fill();
    for (const move of [() => join(1), leave, () => join(0)]) {
      await steps(15);
      moved();
      const [joined] = await Promise.all([move(), steps(15)]);
      live.push(...joined);
    }
    await steps(15);
    await drain();
    expect(totals.rows).toBeGreaterThan(300);
    expect(totals.spanning).toBeGreaterThan(0);
  });
});

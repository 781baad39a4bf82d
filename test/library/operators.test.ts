import fc from 'fast-check';
import { codec, Type, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { partitionFor } from '../../src/model/partitioner.ts';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';

const Order = Type.Object({ customer: Type.Optional(Type.String()), cents: Type.Integer() });
const order = fc.record({
  key: fc.option(fc.constantFrom(...'abcdefghijkl')),
  value: fc.record(
    { customer: fc.constantFrom('ann', 'bo', 'cy', '', '__proto__', 'zoë'), cents: fc.integer({ min: -50, max: 500 }) },
    { requiredKeys: ['cents'] },
  ),
});
const orders = fc.sample(order, { seed: 1, numRuns: 600 });
const text = { key: codec.string(), value: codec.string() };

/** Folds `[key, value]` pairs as a store would, into its rows. */
function fold(pairs, add) {
  const totals = new Map();
  for (const [key, value] of pairs) if (key != null) totals.set(key, add(totals.get(key), value));
  return [...totals].sort(([a], [b]) => (a < b ? -1 : 1));
}
const count = (total = 0) => total + 1;
const sum = (total = 0, value = 0) => total + value;

describe.each(logKinds)('operators on the %s log', (kind) => {
  test('every operator agrees with a plain model, across a restart', async () => {
    const site = appSite(kind);
    const app = topology(site.id);
    const source = app.stream(site.topic('in'), { key: codec.string(), value: codec.json(Order), partitions: 3 });
    source.groupByKey().count({ store: 'by-id' });
    source
      .mapValues((value, key) => value.cents + (key?.length ?? 0))
      .groupByKey({ value: codec.int32() })
      .reduce((a, b) => (a * 31 + b) % 9973, { store: 'in-order' });
    const paying = source
      .filter((value) => value.cents > 0)
      .groupBy((value) => value.customer, { key: codec.string(), name: 'by-customer', partitions: 2 });
    paying.count({ store: 'paid' });
    paying.aggregate({ store: 'spend', value: codec.float64(), initial: () => 0, add: (a, { cents }) => a + cents });
    const byDigit = source
      .map(({ cents }) => ({ key: cents % 3, value: cents }))
      .groupByKey({ key: codec.int32(), value: codec.int32() });
    byDigit.reduce((a, b) => a + b, { store: 'sums' });
    byDigit
      .count({ name: 'tally' })
      .toStream()
      .groupBy((total) => total % 2, { key: codec.int32() })
      .count({ store: 'parity' });

    await (await site.start(app)).produce(site.topic('in'), orders.slice(0, 300));
    const handle = await site.start(app);
    await handle.produce(site.topic('in'), orders.slice(300));

    const byKey = orders.map(({ key, value }) => [key, value.cents + 1]);
    const paid = orders.filter(({ value }) => value.cents > 0).map(({ value }) => [value.customer, value.cents]);
    const digits = orders.map(({ value }) => [(value.cents % 3) + 0, value.cents]);
    const updates = fold(digits, count).flatMap(([, total]) => Array.from({ length: total }, (_, n) => [(n + 1) % 2]));
    const expected = {
      'by-id': fold(byKey, count),
      'in-order': fold(byKey, (a, b) => (a === undefined ? b : (a * 31 + b) % 9973)),
      paid: fold(paid, count),
      spend: fold(paid, sum),
      sums: fold(digits, sum),
      parity: fold(updates, count),
    };
    for (const [name, rows] of Object.entries(expected)) expect(await rowsOf(handle.store(name)), name).toEqual(rows);

    const topics = {
      'by-customer-repartition': 2,
      'spend-changelog': 2,
      'spend-repartition': undefined,
      'sums-repartition': 3,
      'tally-repartition': 3,
      'parity-repartition': 3,
      'in-order-repartition': undefined,
      'in-order-changelog': 3,
    };
    const names = Object.keys(topics).map((name) => `${site.id}-${name}`);
    expect(await site.partitionCounts(names)).toEqual(Object.values(topics));
  });

  test('a sink gets each update once, on its key’s partition, with its time and headers', async () => {
    const site = appSite(kind);
    const app = topology(site.id, text);
    const words = app.stream(site.topic('in'), { partitions: 3 });
    words.map((word, key) => ({ key: word, value: `from ${key}` })).to(site.topic('swapped'));
    words.groupByKey().count({ store: 'counts' }).toStream().to(site.topic('counts'));
    await site.write(site.topic('swapped'), [], 5);
    const handle = await site.start(app);
    const at = Date.now();
    await handle.produce(site.topic('in'), [
      { key: 'a', value: 'x', timestamp: at, headers: { trace: '1' } },
      { key: 'a', value: 'y', timestamp: at - 5 },
    ]);
    expect(await handle.store('counts').lookup('a', now)).toMatchObject({ value: 2, timestamp: at });

    expect((await site.read(site.topic('swapped'))).sort((a, b) => b.timestamp - a.timestamp)).toMatchObject([
      { key: 'x', value: 'from a', partition: partitionFor('x', 5), timestamp: at, headers: { trace: '1' } },
      { key: 'y', value: 'from a', partition: partitionFor('y', 5), timestamp: at - 5 },
    ]);
    const long = (n) => '\0'.repeat(7) + String.fromCharCode(n);
    expect((await site.read(site.topic('counts'))).map(({ value }) => value)).toEqual([long(1), long(2)]);
  });

  test('a table keeps the last arrival, and a tombstone deletes and flows on', async () => {
    const site = appSite(kind);
    const app = topology(site.id, text);
    app.table(site.topic('in'), { partitions: 3, store: 'latest' }).toStream().to(site.topic('out'));
    const change = fc.record({ key: fc.stringMatching(/^[a-e]{2}$/), value: fc.option(fc.string(), { freq: 3 }) });
    const at = Date.now();
    const changes = fc.sample(change, { seed: 2, numRuns: 300 }).map((one, n) => ({ ...one, timestamp: at - n }));
    const handle = await site.start(app);
    await handle.produce(site.topic('in'), changes);

    const pairsOf = (records) => records.map(({ key, value }) => [key, value]);
    const last = fold(pairsOf(changes), (_, value) => value);
    expect(await rowsOf(handle.store('latest'))).toEqual(last.filter(([, value]) => value !== null));
    const history = (records) => fold(pairsOf(records), (values = [], value = null) => [...values, value]);
    expect(history(await site.read(site.topic('out')))).toEqual(history(changes));
  });

  test('records on foreign partitions are counted once, at home, and reported once', async () => {
    const site = appSite(kind);
    const app = topology(site.id, { key: codec.json(), value: codec.string() });
    const source = app.stream(site.topic('in'));
    source.groupByKey().count({ store: 'counts' });
    source.to(site.topic('out'));
    const spellings = ['{"a":1,"b":2}', '{"b":2,"a":1}', '{ "a": 1.0, "b": 2 }'];
    const records = [0, 1, 2].flatMap((partition) =>
      spellings.map((key) => ({ key, value: 'v', partition, headers: { own: 'kept' } })),
    );
    await site.write(site.topic('in'), records);
    const handle = await site.start(app);

    // No `after`: a new store's scan must itself wait for the detour.
    expect(await rowsOf(handle.store('counts'), { timeout: '30s' })).toEqual([[{ a: 1, b: 2 }, 9]]);
    expect(await handle.store('counts').get({ b: 2, a: 1 })).toBe(9);
    expect(site.logged('detour')).toHaveLength(1);
    expect((await site.read(site.topic('out'))).map(({ headers }) => headers)).toEqual(Array(9).fill({ own: 'kept' }));
  });
});

test('an aggregate skips null values, and one that returns null deletes its row', async () => {
  const site = appSite();
  const app = topology(site.id, { key: codec.string(), value: codec.nullable(codec.int32()) });
  const grouped = app.stream('in').groupByKey();
  grouped.count({ store: 'counts' });
  grouped.aggregate({ store: 'balances', initial: () => 0, add: (total, amount) => total + amount || null });
  const handle = await site.start(app);
  const amounts = { a: [5, null, -5], b: [5, -5, 2], c: [null] };
  await handle.produce(
    'in',
    Object.entries(amounts).flatMap(([key, values]) => values.map((value) => ({ key, value }))),
  );
  expect(Object.fromEntries(await rowsOf(handle.store('counts')))).toEqual({ a: 2, b: 3 });
  expect(await rowsOf(handle.store('balances'))).toEqual([['b', 2]]);
});

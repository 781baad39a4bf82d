import { codec, Type, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { partitionFor } from '../../src/model/partitioner.ts';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';

const Event = Type.Object({ at: Type.Integer() });
const text = { key: codec.string(), value: codec.string() };
const good = (key) => ({ key, value: `{"at":${Date.now()}}` });

function counting(site, options = {}) {
  const app = topology(site.id, { key: codec.string(), value: codec.json(Event) });
  const events = app.stream(site.topic('in'), { timestamp: (event) => event.at, ...options });
  events.to(site.topic('out'));
  events.groupByKey().count({ store: 'counts' });
  return app;
}

describe.each(logKinds)('bad records on the %s log', (kind) => {
  test('each becomes one dead letter, with its bytes, headers, place and reason, and no other effect', async () => {
    const site = appSite(kind);
    const bad = [
      { key: 'k', value: '{"at":', code: 'INVALID_DATA', reason: /value.*JSON/ },
      { key: 'k', value: '\xff\x00\xfe', code: 'INVALID_DATA', reason: /UTF-8/ },
      { key: '\xc3', value: '{"at":1}', code: 'INVALID_DATA', reason: /key.*UTF-8/ },
      { key: 'k', value: '{"at":"noon"}', code: 'INVALID_DATA', reason: /\bat\b.*integer/ },
      { key: 'k', value: '{"at":9007199254740993}', code: 'INVALID_DATA', reason: /\bat\b/ },
      { key: 'k', value: null, code: 'INVALID_DATA', reason: /nullable/ },
      { key: 'k', value: 'null', code: 'INVALID_DATA', reason: /nullable/ },
      { key: 'k', value: '{"at":-1}', code: 'INVALID_TIMESTAMP', reason: /-1/ },
      { ...good('x'.repeat(5000)), code: 'KEY_TOO_LONG', reason: /5000.*4000/ },
    ];
    const timestamp = Date.now() - 1000;
    const raw = (latin1) => latin1 && Buffer.from(latin1, 'latin1');
    const records = bad.flatMap(({ key, value }) => [
      { key: raw(key), value: raw(value), timestamp, headers: { trace: 't' } },
      good('k'),
    ]);
    const longest = 'y'.repeat(limits.keyBytesMax);
    await site.write(site.topic('in'), [...records, good(longest)], 1);

    for (let run = 0; run < 2; run++) {
      const handle = await site.start(counting(site));
      expect(await handle.store('counts').getMany(['k', longest], now)).toEqual([bad.length, 1]);
    }
    expect(await site.read(site.topic('out'))).toHaveLength(bad.length + 1);
    expect(await site.read(`${site.id}-dead-letters`)).toMatchObject(
      bad.map(({ key, value, code, reason }, n) => ({
        key,
        value,
        headers: {
          trace: 't',
          'stillwell.topic': site.topic('in'),
          'stillwell.partition': '0',
          'stillwell.offset': `${2 * n}`,
          'stillwell.timestamp': `${timestamp}`,
          'stillwell.code': code,
          'stillwell.reason': expect.stringMatching(reason),
        },
      })),
    );
    expect(site.logged('dead-letter').reduce((sum, { count }) => sum + count, 0)).toBe(bad.length);
  });

  test('onError stop halts at the record, and a mended app goes on from it', async () => {
    const site = appSite(kind);
    await site.write(site.topic('in'), [good('a'), good('a'), { key: 'a', value: '?' }, good('a'), good('b')], 1);
    const counts = (await site.start(counting(site, { onError: 'stop' }))).store('counts');
    expect(await counts.get('a', { after: `${site.topic('in')}:0:1` })).toBe(2);
    await expect(counts.get('b', { timeout: 50 })).rejects.toMatchObject({
      code: 'UNAVAILABLE',
      message: expect.stringContaining(`stopped at ${site.topic('in')}:0:2`),
    });
    expect(await site.read(`${site.id}-dead-letters`)).toEqual([]);
    const mended = await site.start(counting(site));
    expect(Object.fromEntries(await rowsOf(mended.store('counts')))).toEqual({ a: 3, b: 1 });
  });

  test('an output or a row that is too large costs that record alone', async () => {
    const site = appSite(kind);
    const app = topology(site.id, text);
    const source = app.stream(site.topic('in'), { partitions: 1 });
    // Kafka's changelogs take a little more than the limit of a record.
    const swell = (when) => (value) => (value === when ? 'x'.repeat(limits.recordBytesMax + 2 ** 17) : value);
    source
      .mapValues(swell('row'))
      .groupByKey()
      .reduce((all, value) => all + value, { store: 'joined' });
    source.mapValues(swell('output')).to(site.topic('out'));
    const handle = await site.start(app);
    const records = ['1', 'row', '2', 'output', '3'].map((value) => ({ key: 'k', value }));
    await handle.produce(site.topic('in'), records);
    expect(await handle.store('joined').get('k', now)).toBe('123');
    expect((await site.read(site.topic('out'))).map(({ value }) => value)).toEqual(['1', '2', '3']);
    expect(await site.read(`${site.id}-dead-letters`)).toMatchObject(
      ['row', 'output'].map((value) => ({ value, headers: { 'stillwell.code': 'RECORD_TOO_LARGE' } })),
    );
  });
});

test('a record that fails after its detour is reported as it was first written', async () => {
  const site = appSite();
  const key = 'x'.repeat(5000);
  const partition = (partitionFor(key, 3) + 1) % 3;
  await site.write(site.topic('in'), [{ ...good(key), partition }]);
  expect(await rowsOf((await site.start(counting(site))).store('counts'))).toEqual([]);
  const [letter, ...others] = await site.read(`${site.id}-dead-letters`);
  expect(others).toEqual([]);
  expect(letter.headers).toMatchObject({ 'stillwell.topic': site.topic('in'), 'stillwell.partition': `${partition}` });
  expect(letter.headers).not.toHaveProperty(['stillwell.origin']);
});

test('a new key that is too long dead-letters the record that it came from', async () => {
  const site = appSite();
  const app = topology(site.id, text);
  app
    .stream('in')
    .groupBy((value) => value.repeat(2000))
    .count({ store: 'counts' });
  await site.write('in', [{ value: 'é' }, { key: 'own', value: 'éé' }]);
  expect(await rowsOf((await site.start(app)).store('counts'))).toEqual([['é'.repeat(2000), 1]]);
  expect(await site.read(`${site.id}-dead-letters`)).toMatchObject([
    { key: 'own', headers: { 'stillwell.topic': 'in', 'stillwell.code': 'KEY_TOO_LONG' } },
  ]);
});

test('a key that breaks the schema of its store costs that record alone', async () => {
  const site = appSite();
  const app = topology(site.id, { key: codec.json(), value: codec.string() });
  app
    .stream('in')
    .groupByKey({ key: codec.json(Event) })
    .count({ store: 'counts' });
  const handle = await site.start(app);
  const records = [{ at: 'noon' }, { at: 1 }].map((key) => ({ key, value: '' }));
  await handle.produce('in', records);
  expect(await rowsOf(handle.store('counts'))).toEqual([[{ at: 1 }, 1]]);
  expect(await site.read(`${site.id}-dead-letters`)).toMatchObject([{ key: '{"at":"noon"}' }]);
});

test('a dead letter that the app itself cannot read is not sent round again', async () => {
  const site = appSite();
  const app = topology(site.id, { key: codec.string(), value: codec.json(Event) });
  app.table('in', { store: 'events' });
  app.table(`${site.id}-dead-letters`, { store: 'letters' });
  await site.write('in', [{ key: 'k', value: '?' }]);
  const handle = await site.start(app);
  for (const store of ['events', 'letters']) expect(await rowsOf(handle.store(store))).toEqual([]);
  expect(await site.read(`${site.id}-dead-letters`)).toHaveLength(1);
});

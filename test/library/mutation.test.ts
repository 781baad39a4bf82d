import { codec, topology } from 'stillwell';
import { expect, test } from 'vitest';
import { appSite, now, rowsOf } from '../support/app.ts';

const json = { key: codec.string(), value: codec.json() };

/** Runs `build` on one partition of `[key, value]` pairs, and gives a way to read each store. */
async function run(build, pairs) {
  const site = appSite();
  const app = topology(site.id, json);
  build(app.stream('in', { partitions: 1 }));
  const handle = await site.start(app);
  const records = pairs.map(([key, value]) => ({ key, value }));
  await handle.produce('in', records);
  return async (name) => Object.fromEntries(await rowsOf(handle.store(name)));
}

const latest = (stream, store) => stream.groupByKey().reduce((_, value) => value, { store });
const marking = (mark) => (value) => {
  value.marks.push(mark);
  return value;
};

test('a branch does not see what its siblings do to a value', async () => {
  const read = await run(
    (source) => {
      latest(source.mapValues(marking(1)), 'first');
      latest(source, 'plain');
      latest(source.mapValues(marking(2)), 'last');
    },
    Array(2).fill(['k', { marks: [] }]),
  );
  const marks = await Promise.all(['first', 'plain', 'last'].map(async (name) => (await read(name)).k.marks));
  expect(marks).toEqual([[1], [], [2]]);
});

test.each([
  { kind: 'a plain object', initial: () => ({}) },
  { kind: 'an object with no prototype', initial: () => Object.create(null) },
])('a callback after a store cannot change its row, which is $kind', async ({ initial }) => {
  const add = (counts, word) => Object.assign(counts, { [word]: (counts[word] ?? 0) + 1 });
  const spoil = (counts) => Object.assign(counts, { word: 100 });
  const read = await run(
    (source) => source.groupByKey().aggregate({ store: 'words', initial, add }).toStream().mapValues(spoil),
    Array(3).fill(['k', 'word']),
  );
  expect(await read('words')).toEqual({ k: { word: 3 } });
});

test('keys do not share an initial value, or a first value, that the app gives to them all', async () => {
  const shared = { marks: [] };
  const read = await run(
    (source) => {
      source.groupByKey().aggregate({ store: 'aggregated', initial: () => shared, add: marking('+') });
      source
        .mapValues(() => shared)
        .groupByKey()
        .reduce(marking('+'), { store: 'reduced' });
    },
    [...'abaa'].map((key) => [key, 0]),
  );
  expect(await read('aggregated')).toEqual({ a: { marks: ['+', '+', '+'] }, b: { marks: ['+'] } });
  expect(await read('reduced')).toEqual({ a: { marks: ['+', '+'] }, b: { marks: [] } });
  expect(shared).toEqual({ marks: [] });
});

test('each update of an aggregate that changes in place is written as it then was', async () => {
  const site = appSite();
  const app = topology(site.id, json);
  app.stream('in').groupByKey().reduce(marking(1), { name: 'marked' }).toStream().to('out');
  const handle = await site.start(app);
  await handle.produce('in', Array(3).fill({ key: 'k', value: { marks: [] } }));
  await handle.store('marked').get('k', now);
  expect((await site.read('out')).map(({ value }) => JSON.parse(value).marks)).toEqual([[], [1], [1, 1]]);
});

test('bytes and a custom codec’s classes are copied too, for callbacks and for readers', async () => {
  class Box {
    text = '';
  }
  const boxed = codec.custom({
    encode: (box) => box.text,
    decode: (bytes) => Object.assign(new Box(), { text: Buffer.from(bytes).toString() }),
  });
  const site = appSite();
  const app = topology(site.id, json);
  const boxes = app.table('boxes', { value: boxed, store: 'boxes' });
  boxes.toStream().mapValues((box) => Object.assign(box, { text: 'spoilt' }));
  const blobs = app.table('blobs', { value: codec.bytes(), store: 'blobs' });
  blobs.toStream().mapValues((bytes) => bytes.fill(0));
  const handle = await site.start(app);
  await handle.produce('boxes', [{ key: 'k', value: { text: 'kept' } }]);
  await handle.produce('blobs', [{ key: 'k', value: Uint8Array.of(1, 2) }]);
  expect(await handle.store('boxes').get('k', now)).toEqual({ text: 'kept' });
  (await handle.store('blobs').get('k', now)).fill(9);
  expect([...(await handle.store('blobs').get('k'))]).toEqual([1, 2]);
});

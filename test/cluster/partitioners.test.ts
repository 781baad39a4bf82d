import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { codec, topology } from 'stillwell';
import { expect, test } from 'vitest';
import { planOf } from '../../src/dsl/topology.ts';
import { appSite, now, rowsOf } from '../support/app.ts';
import { brokers, describeKafkaTools, kcat } from '../support/kafka.ts';
import { range } from './deployment.ts';

const keys = range(40)
  .map((index) => `key-${index}`)
  .sort();
const text = { key: codec.string(), value: codec.string() };
/** librdkafka's fnv1a is made to match Sarama's. */
const kcatNames = { crc32: 'consistent_random', fnv1a: 'fnv1a_random', murmur2: 'murmur2_random' };

function produce(topic, partitioner, values, keyOf = (key) => key) {
  const lines = values.flatMap((value) => keys.map((key) => `${keyOf(key)}\t${value}\n`));
  return kcat(['-P', '-t', topic, '-K', '\t', '-X', `partitioner=${kcatNames[partitioner]}`], lines.join(''));
}

function visits(site, partitioner) {
  const app = topology(site.id, text);
  const names = app.table(site.topic('names'), { partitions: 10, partitioner, writable: true });
  const stream = app.stream(site.topic('visits'), { partitions: 10 });
  stream.groupByKey().count({ store: 'counts' });
  stream
    .join(names, (visit, name) => name + visit)
    .groupByKey()
    .reduce((all, more) => all + more, { store: 'trail' });
  return app;
}

const lookUp = (handle, store) => Promise.all(keys.map((key) => handle.store(store).get(key, now)));

describeKafkaTools('keys that other producers placed', () => {
  test('are found, counted once and joined, mixed on one topic, and each producer’s stay in order', async () => {
    const site = appSite('kafka');
    const handle = await site.start(visits(site));
    await produce(site.topic('names'), 'crc32', ['-']);
    await rowsOf(handle.store('trail'));

    const producer = new Kafka({ brokers: brokers.split(','), logLevel: logLevel.NOTHING }).producer({
      createPartitioner: Partitioners.LegacyPartitioner,
    });
    await producer.connect();
    const messages = [...'123'].flatMap((value) => keys.map((key) => ({ key, value })));
    await Promise.all([
      producer.send({ topic: site.topic('visits'), messages }).finally(() => producer.disconnect()),
      produce(site.topic('visits'), 'crc32', [...'abc']),
      produce(site.topic('visits'), 'fnv1a', [...'ABC']),
      produce(site.topic('visits'), 'murmur2', [...'+*/']),
    ]);
    expect(await lookUp(handle, 'counts')).toEqual(keys.map(() => 12));
    const parts = (trail) => [/\d/g, /[a-z]/g, /[A-Z]/g, /[+*/]/g].map((own) => trail.match(own).join(''));
    expect((await lookUp(handle, 'trail')).map(parts)).toEqual(keys.map(() => ['123', 'abc', 'ABC', '+*/']));
    expect(site.logged('take a detour')).toHaveLength(1);
  });

  test.each(['crc32', 'fnv1a'])('take no detour where a source declares %s, which writes follow too', async (name) => {
    const site = appSite('kafka');
    const handle = await site.start(visits(site, name));
    await handle.produce(
      site.topic('names'),
      keys.map((key) => ({ key, value: '-' })),
    );
    await rowsOf(handle.store('trail'));
    await produce(site.topic('visits'), name, ['a']);
    expect(await lookUp(handle, 'trail')).toEqual(keys.map(() => '-a'));
    expect(site.logged('take a detour')).toEqual([]);
    await expect(site.start(visits(site))).rejects.toThrow(`placed by ${name}, and the app now declares murmur2`);
  });

  test('in any spelling of a JSON key are one key', async () => {
    const site = appSite('kafka');
    const app = topology(site.id, { key: codec.json(), value: codec.string() });
    app.stream(site.topic('in'), { partitions: 10, partitioner: 'crc32' }).groupByKey().count({ store: 'counts' });
    const handle = await site.start(app);
    await produce(site.topic('in'), 'crc32', ['x'], (key) => `{"id":"${key}","shop":1}`);
    await produce(site.topic('in'), 'crc32', ['x'], (key) => `{ "shop": 1.0, "id": "${key}" }`);
    const counts = await Promise.all(keys.map((id) => handle.store('counts').get({ shop: 1, id }, now)));
    expect(counts).toEqual(keys.map(() => 2));
  });
});

test('sources that meet by key cannot declare two partitioners, and others can', () => {
  const build = (meet) => {
    const app = topology('app', text);
    meet(app.stream('a', { partitioner: 'crc32' }).merge(app.stream('b', { partitioner: 'fnv1a' })));
    return planOf(app);
  };
  expect(() => build((both) => both.groupByKey().count({ store: 's' }))).toThrow(/a declares partitioner crc32 and b/);
  expect(() => build((both) => both.groupBy((value) => value).count({ store: 's' }))).not.toThrow();
});

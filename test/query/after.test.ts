import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { expectProblem } from '../api/shop.ts';
import { run, sites } from '../api/sites.ts';
import { openTransaction } from '../cluster/stock-client.ts';
import { appSite } from '../support/app.ts';
import { describeKafka } from '../support/kafka.ts';

const keys = [...'abcdef'];

describe.each(sites)('on $name', (site) => {
  // Only a reader who waits brings a commit forward, so each stage that is not hurried would outlast the read.
  const slow = { ...site, options: { ...site.options, commitInterval: '10m' } };

  test('a read follows its write through repartitions, a join and the app’s own topics, and hurries each', async () => {
    const { input, handles, get } = await run(slow, (app, topic, options) => {
      app
        .stream(topic, options)
        .filter((value) => value !== 'dropped')
        .selectKey((value) => `by ${value}`)
        .repartition({ name: 'first' })
        .to(`${topic}.own`);
      const counts = app.stream(`${topic}.own`, options).groupByKey().count({ name: 'counts' });
      app
        .table(`${topic}.orders`, options)
        .join(
          counts,
          (product) => `by ${product}`,
          (_, count) => `${count}`,
          { store: 'joined' },
        )
        .groupBy((count) => count)
        .count({ store: 'sizes' });
    });
    await handles[0].produce(
      `${input}.orders`,
      keys.map((key) => ({ key, value: key })),
    );
    await get('/stores/sizes?after=now&timeout=60s');
    for (let round = 1; round <= 4; round++) {
      const records = keys.map((key) => ({ key, value: key }));
      const { position } = await handles[round % site.count].produce(input, records);
      const { body } = await get(`/stores/sizes?after=${position}&timeout=60s`);
      expect(body.rows?.filter(({ value }) => value > 0) ?? body).toMatchObject([{ key: `${round}`, value: 6 }]);
    }

    const { position } = await handles[0].produce(input, [{ key: 'a', value: 'dropped' }]);
    expect((await get(`/stores/joined/a?after=${position}&timeout=60s`)).body).toMatchObject({ value: '4' });
    const early = await get(`/stores/joined/a?after=${input}:0:1000&timeout=0`);
    expectProblem(early, 503, 'UNAVAILABLE', /:0 has not been processed up to offset 1001|the log did not answer/);
  });
});

test('a wait ends though the app writes to its own source, and though the record became a dead letter', async () => {
  const site = appSite();
  await site.write('in', [{ key: 'a', value: 'no number', partition: 0 }]);
  const app = topology(site.id, { key: codec.string(), value: codec.int32() });
  const stream = app.stream('in');
  stream.groupByKey().count({ store: 'counts' });
  stream
    .filter((left) => left > 0)
    .mapValues((left) => left - 1, { value: codec.int32() })
    .to('in');
  const handle = await site.start(app);
  const counts = handle.store('counts');
  expect(await counts.get('a', { after: 'in:0:0' })).toBeUndefined();
  const { position } = await handle.produce('in', [{ key: 'b', value: 3 }]);
  expect(await counts.get('b', { after: position })).toBeGreaterThan(0);
});

describeKafka('on Kafka', () => {
  test('a wait for a record of an open transaction ends when that aborts', async () => {
    const site = appSite('kafka');
    const topic = site.topic('in');
    const app = topology(site.id, { key: codec.string(), value: codec.string() });
    app
      .stream(topic, { partitions: 1 })
      .groupBy((value) => value)
      .count({ store: 'counts' });
    const counts = (await site.start(app)).store('counts');
    const transaction = await openTransaction(site.topic('producer'), topic, [{ value: 'a' }]);
    const after = `${topic}:0:0`;
    await expect(counts.get('a', { after, timeout: 0 })).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    await transaction.abort();
    expect(await counts.get('a', { after, timeout: '60s' })).toBeUndefined();
  });
});

import { codec, topology } from 'stillwell';
import { expect, test } from 'vitest';
import { client, expectProblem } from '../api/shop.ts';
import { run, sites } from '../api/sites.ts';
import { connect } from '../kafka/clients.ts';
import { appSite, rowsOf } from '../support/app.ts';
import { describeKafka } from '../support/kafka.ts';
import { startProxy } from '../support/kafka-proxy.ts';

async function serveCities(options = {}) {
  const site = appSite('kafka');
  const topic = site.topic('cities');
  const app = topology(site.id, { key: codec.string(), value: codec.string() });
  app.globalTable(topic, { store: 'cities' });
  await site.write(topic, [], 1);
  const handle = await site.start(app, { port: 0, ...options });
  return { site, topic, handle, ...client(handle.url) };
}

describeKafka('a global table on Kafka', () => {
  test('is read locally on each instance, and met by the records of both', async () => {
    const { handles, input, produce } = await run(sites[1], (app, topic, options) => {
      const cities = app.globalTable(`${topic}.cities`, { partitions: 3, store: 'cities' });
      app
        .stream(topic, options)
        .leftJoin(
          cities,
          (city) => city,
          (_, city) => `${city}`,
        )
        .toTable({ store: 'placed' });
    });
    const orders = [...'abcdefgh'];
    for (let round = 0; round < 6; round++) {
      const [key, value] = [`city ${round}`, `name ${round}`];
      const { position } = await handles[round % 2].produce(`${input}.cities`, [{ key, value }]);
      await produce(
        orders.map((order) => ({ key: order, value: key })),
        'placed',
      );
      expect(await rowsOf(handles[0].store('placed'))).toEqual(orders.map((order) => [order, value]));
      for (const handle of handles) {
        const row = await handle.store('cities').lookup(key, { after: position });
        expect(row).toMatchObject({ value, servedBy: handle.url, stale: false });
      }
    }
    const { partitions } = (await client(handles[0].url).get('/cluster/stores/cities')).body;
    expect(partitions[0]).toMatchObject({ active: handles[0].url, standbys: [handles[1].url], state: 'running' });
  });

  test('shows no open or aborted transaction, and calls no key absent that may lie behind one', async () => {
    const { topic, get } = await serveCities();
    const { producer } = await connect();
    const plain = await producer();
    const transaction = await (await producer({ transactionalId: topic, maxInFlightRequests: 1 })).transaction();
    await transaction.send({ topic, messages: [{ key: 'aborted', value: 'v' }] });
    await plain.send({ topic, messages: [{ key: 'behind', value: 'v' }] });
    for (const key of ['aborted', 'behind']) {
      expectProblem(await get(`/stores/cities/${key}?timeout=0`), 503, 'UNAVAILABLE', /end of its topic/);
    }
    await transaction.abort();
    expect((await get('/stores/cities/behind')).status).toBe(200);
    expect((await get('/stores/cities/aborted')).status).toBe(404);
  });

  test('follows partitions that are added to its topic', async () => {
    const { site, topic, handle, get } = await serveCities();
    const { producer, stockAdmin } = await connect();
    const admin = await stockAdmin();
    await handle.produce(topic, [{ key: 'first', value: 'v' }]);
    await admin.createPartitions({ topicPartitions: [{ topic, count: 2 }] });
    await expect.poll(async () => (await get('/stores')).body.stores[0].partitions).toBe(2);
    await (await producer()).send({ topic, messages: [{ key: 'second', value: 'v', partition: 1 }] });
    expect((await rowsOf(handle.store('cities'))).map(([key]) => key)).toEqual(['first', 'second']);
    expect(site.logged('too old')).toEqual([]);
  });

  test('is stale while the broker is silent, and is rebuilt if records were deleted meanwhile', async () => {
    const proxy = await startProxy();
    const { site, topic, handle, get } = await serveCities({ brokers: proxy.brokers });
    const { position } = await handle.produce(topic, [{ key: 'a', value: 'v' }]);
    expect((await get(`/stores/cities/a?after=${position}`)).body.stale).toBe(false);
    const resume = proxy.silence();
    await expect.poll(async () => (await get('/stores/cities/a')).body).toMatchObject({ value: 'v', stale: true });
    for (const path of ['a?consistency=active&timeout=0', 'b?timeout=0']) {
      expectProblem(await get(`/stores/cities/${path}`), 503, 'UNAVAILABLE', /end of its topic/);
    }
    await site.write(topic, [{ key: 'a', value: null }]);
    await site.withLog(async (log) => {
      const [{ end }] = await log.ranges([{ topic, partition: 0 }]);
      await log.purge([{ topic, partition: 0, offset: end }]);
    });
    await site.write(topic, [{ key: 'b', value: 'v' }]);
    resume();
    expect((await get('/stores/cities/b?timeout=30s')).body).toMatchObject({ value: 'v', stale: false });
    expect((await get('/stores/cities/a')).status).toBe(404);
  });
});

import { codec, start, topology } from 'stillwell';
import { expect, onTestFinished, test } from 'vitest';
import { silentLogger } from '../../src/model/logger.ts';
import { client, expectProblem } from '../api/shop.ts';
import { brokers, describeKafka, silenceTimeout, uniqueName } from '../support/kafka.ts';
import { startProxy } from '../support/kafka-proxy.ts';
import { tempDir } from '../support/temp-dir.ts';
import { partitionsOf, range, settled } from './deployment.ts';

const keys = range(12).map((index) => `key-${index}`);

/** Instances of one app that counts by key, in this process. */
function site() {
  const id = uniqueName('standby');
  const topic = `${id}.in`;
  async function join(options = {}, build = (stream) => stream.groupByKey().count({ store: 'counts' })) {
    const app = topology(id, { key: codec.string(), value: codec.json() });
    build(app.stream(topic, { partitions: 3, writable: true }));
    const defaults = { brokers, silenceTimeout, sessionTimeout: '5m', port: 0, logger: silentLogger };
    const handle = await start(app, { ...defaults, stateDir: tempDir(), ...options });
    onTestFinished(() => handle.close());
    const { get, post, write } = client(handle.url);
    return {
      url: handle.url,
      close: () => handle.close(),
      get,
      writeOne: (key) => post(`/topics/${topic}/records`, { records: [{ key, value: 1 }] }),
      read: (key, query = '') => get(`/stores/counts/${key}?${query}`),
      /** Counts each key once more, and gives the `after` for that. */
      count: () =>
        write(
          topic,
          keys.map((key) => [key, 1]),
        ),
      /** A key of a partition that `owner` runs. */
      async keyOf(owner) {
        for (const key of keys) {
          const { partitions } = (await get(`/cluster/stores/counts?key=${key}`)).body;
          if (partitions[0].active === owner.url) return key;
        }
      },
    };
  }
  return { join };
}

describeKafka('standbys', () => {
  test('lie in another zone than their owner', async () => {
    const { join } = site();
    const zones = ['east', 'east', 'west'];
    const all = await Promise.all(zones.map((zone) => join({ zone })));
    await settled(all, ['counts']);
    const zoneOf = (url) => zones[all.findIndex((instance) => instance.url === url)];
    const pairs = (await partitionsOf(all[0], 'counts')).map(({ active, standbys }) =>
      [active, ...standbys].map(zoneOf),
    );
    expect(pairs.map((pair) => pair.sort())).toEqual(range(3).map(() => ['east', 'west']));
  });

  test('answer hits while the owner is cut off from Kafka, as far as the caller allows', async () => {
    const { join } = site();
    const proxy = await startProxy();
    const [owner, other] = await Promise.all([join({ brokers: proxy.brokers, silenceTimeout: '4s' }), join()]);
    await settled([owner, other], ['counts']);
    const key = await other.keyOf(owner);
    const first = await other.count();
    expect((await other.get(`/stores/counts?${first}&consistency=active&timeout=60s`)).body.rows).toHaveLength(12);

    const resume = proxy.silence();
    const stale = { value: 1, stale: true, role: 'standby', servedBy: other.url };
    await expect.poll(async () => (await other.read(key, `${first}&timeout=0`)).body).toMatchObject(stale);
    expect((await other.read(key)).body).toMatchObject(stale);
    expect((await other.read(key, 'maxLag=0&timeout=30s')).body).toMatchObject(stale);
    expect((await other.get('/stores/counts')).body).toMatchObject({ rows: { length: 12 }, stale: true });
    const second = await other.count();
    for (const query of ['consistency=active', second])
      expectProblem(
        await other.read(key, `${query}&timeout=0`),
        503,
        'UNAVAILABLE',
        /active owner|no answer|not been processed/,
      );
    const absent = await Promise.all(keys.map((key) => other.read(`no-${key}`, 'timeout=0')));
    expect(absent.map(({ status }) => status)).toContain(503);

    resume();
    const fresh = await other.read(key, `${second}&consistency=active&timeout=60s`);
    expect(fresh.body).toMatchObject({ value: 2, stale: false, role: 'active', servedBy: owner.url });
  });

  test('with Kafka down, hits are stale, misses and writes get 503, and all resumes by itself', async () => {
    const { join } = site();
    const proxy = await startProxy();
    const both = await Promise.all(range(2).map(() => join({ brokers: proxy.brokers, silenceTimeout: '4s' })));
    await settled(both, ['counts']);
    const [one, two] = both;
    await one.get(`/stores/counts?${await one.count()}&consistency=active&timeout=60s`);

    const resume = proxy.silence();
    const written = one.writeOne('in doubt');
    for (const { read, get } of both) {
      await expect.poll(async () => (await get('/stores/counts?consistency=active&timeout=0')).status).toBe(503);
      const answers = () => Promise.all(keys.map(async (key) => (await read(key)).body));
      await expect.poll(answers).toMatchObject(keys.map(() => ({ value: 1, stale: true })));
      expectProblem(await read('absent', 'timeout=0'), 503, 'UNAVAILABLE', /no confirmed active owner|no answer/);
      expect((await read(keys[0], 'maxLag=1000&timeout=0')).status).toBe(503);
      expect((await get('/readyz')).status).toBe(200);
    }

    expect((await written).status).toBe(503);

    resume();
    const after = await two.count();
    for (const key of keys)
      expect((await one.read(key, `${after}&consistency=active&timeout=60s`)).body).toMatchObject({ value: 2 });
    expect((await one.read('absent')).status).toBe(404);
  });
});

describeKafka('a hand-off', () => {
  test('without standbys fails no read on either instance', async () => {
    const { join } = site();
    const [leaver, heir] = await Promise.all(range(2).map(() => join({ standbys: 0 })));
    await settled([leaver, heir], ['counts']);
    await heir.get(`/stores/counts?${await heir.count()}&timeout=60s`);
    expect((await partitionsOf(heir, 'counts')).flatMap(({ standbys }) => standbys)).toEqual([]);

    let hasLeft = false;
    const closed = leaver.close().then(() => {
      hasLeft = true;
    });
    expect((await leaver.get('/readyz')).status).toBe(503);
    const values = new Set();
    const last = await leaver.writeOne('last');
    while (!hasLeft) {
      const answers = await Promise.all(keys.map((key) => heir.read(key)));
      const own = await leaver.read(keys[0]).catch(() => undefined);
      for (const { body } of own ? [...answers, own] : answers) values.add(body.value ?? body.detail);
    }
    await closed;
    expect([...values]).toEqual([1]);
    expect((await heir.read('last', `after=${last.body.position}&timeout=60s`)).body).toMatchObject({ value: 1 });
  });

  test('to an app with a later store version migrates every row, and both answer meanwhile', async () => {
    const { join } = site();
    const counting = (options) => (stream) => stream.groupByKey().aggregate({ store: 'counts', ...options });
    const old = await join({}, counting({ initial: () => 0, add: (count) => count + 1 }));
    await old.get(`/stores/counts?${await old.count()}&timeout=60s`);
    const next = await join(
      {},
      counting({
        version: 2,
        migrate: (count) => ({ count }),
        initial: () => ({ count: 0 }),
        add: ({ count }) => ({ count: count + 1 }),
      }),
    );
    const valuesOn = async ({ get }, after) =>
      (await get(`/stores/counts?${after}&consistency=active&timeout=60s`)).body.rows.map(({ value }) => value);
    const owners = async () => new Set((await partitionsOf(next, 'counts')).map(({ active }) => active));
    await expect.poll(owners).toEqual(new Set([old.url, next.url]));
    expect(await valuesOn(next, await old.count())).toEqual(keys.map(() => ({ count: 2 })));
    expect(await valuesOn(old, 'after=now')).toHaveLength(keys.length);

    await old.close();
    expect(await valuesOn(next, await next.count())).toEqual(keys.map(() => ({ count: 3 })));
  });
});

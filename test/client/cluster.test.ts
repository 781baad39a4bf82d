import { codec, start, topology } from 'stillwell';
import { createClient } from 'stillwell/client';
import { expect, onTestFinished, test } from 'vitest';
import { silentLogger } from '../../src/model/logger.ts';
import { range, settled } from '../cluster/deployment.ts';
import { brokers, describeKafka, silenceTimeout, uniqueName } from '../support/kafka.ts';
import { freePorts } from '../support/ports.ts';
import { tempDir } from '../support/temp-dir.ts';
import { awkwardKeys, eventsUntil, isReady, notingFetch } from './zoo.ts';

describeKafka('with two instances on Kafka', () => {
  test('a client finds owners, and outlives the instance that it was using', async () => {
    const id = uniqueName('client');
    const app = topology(id);
    const source = { value: codec.int64(), partitions: 4, writable: true };
    app
      .stream(`${id}-clicks`, { ...source, key: codec.string() })
      .groupByKey()
      .count({ store: 'clicks' });
    app.table(`${id}-longs`, { ...source, key: codec.int64(), partitioner: 'crc32', store: 'longs' });
    const firstPort = await freePorts(2);
    const instances = await Promise.all(
      range(2).map(async (n) => {
        const options = { brokers, silenceTimeout, stateDir: tempDir(), port: firstPort + n, logger: silentLogger };
        const handle = await start(app, options);
        onTestFinished(() => handle.close());
        return handle;
      }),
    );
    await settled(instances, ['clicks', 'longs']);
    const urls = instances.map(({ url }) => url);
    const options = { readOwnWrites: true, timeout: '60s' };

    // Field cases 14 and 15: each instance is asked for every key, so one of them forwards it.
    const longs = range(8).map((n) => 9007199254740993n + BigInt(n));
    const client = createClient({ urls, ...options });
    const click = () =>
      client.produce(
        `${id}-clicks`,
        awkwardKeys.map((key) => ({ key, value: 1n })),
      );
    await click();
    await client.produce(
      `${id}-longs`,
      longs.map((key) => ({ key, value: key })),
    );
    for (const url of urls) {
      const one = createClient({ urls: url, ...options });
      const rows = await Promise.all(awkwardKeys.map((key) => one.store('clicks').lookup(key, { after: 'now' })));
      expect(rows).toMatchObject(awkwardKeys.map((key) => ({ key, value: 1 })));
      expect(await one.store('longs').getMany(longs, { after: 'now' })).toEqual(longs);
    }

    const fetch = notingFetch();
    const routing = createClient({ urls: urls[1], ...options, routeToOwners: true, silenceTimeout: '60s', fetch });
    for (const [name, keys] of Object.entries({ clicks: awkwardKeys, longs })) {
      const store = routing.store(name);
      const hops = async () => {
        const pairs = [];
        for (const key of keys) pairs.push([(await store.lookup(key)).servedBy, fetch.sent.at(-1).url.origin]);
        expect(new Set(pairs.map(([owner]) => owner)).size).toBe(2);
        return pairs.filter(([owner, asked]) => owner !== asked);
      };
      await expect.poll(hops).toEqual([]);
      fetch.sent.length = 0;
      await store.getMany(keys);
      expect(
        fetch
          .lookups()
          .map(({ url }) => url.origin)
          .sort(),
      ).toEqual(urls.toSorted());
    }

    const watch = client.store('clicks').watch({ key: '서울' });
    expect(await eventsUntil(watch, isReady)).toMatchObject([{ value: 1 }, { type: 'ready' }]);
    let isClosed = false;
    const closing = instances[0].close().then(() => {
      isClosed = true;
    });
    let clicks = 1;
    for (let isLast = false; !isLast; ) {
      isLast = isClosed;
      await click();
      expect(await client.store('clicks').getMany(awkwardKeys)).toEqual(Array(awkwardKeys.length).fill(++clicks));
    }
    await closing;
    const changes = await eventsUntil(watch, ({ type, value }) => type !== 'row' || value === clicks);
    expect(changes.map(({ value }) => value)).toEqual(
      [...new Set(changes.map(({ value }) => value))].sort((a, b) => a - b),
    );
    expect(changes.at(-1)).toMatchObject({ type: 'row', value: clicks });
    await watch.return();
    // Its map still names the instance that has gone.
    expect(await routing.store('longs').getMany(longs)).toEqual(longs);
  });
});

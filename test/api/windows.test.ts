import fc from 'fast-check';
import { codec, windows } from 'stillwell';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { partitionFor } from '../../src/model/partitioner.ts';
import { expectProblem } from './shop.ts';
import { all, run, sites } from './sites.ts';

const at = (key, ...times) => times.map((timestamp) => ({ key, value: 'v', timestamp }));

function counting(app, input, options) {
  const grouped = app.stream(input, options).groupByKey();
  const counts = grouped
    .windowedBy(windows.tumbling({ size: 10, grace: 5 }))
    .count({ store: 'counts', retention: '1d' });
  counts.mapValues((count) => BigInt(-count), { store: 'negated', value: codec.int64() });
  grouped.windowedBy(windows.session({ gap: 10 })).count({ store: 'visits', retention: '2d' });
}

describe.each(sites)('windowed stores on $name', (site) => {
  test("give a key's windows, say which are closed, and count what came late", async () => {
    const { produce, get, post, pages, handles } = await run(site, counting);
    await produce(at('a', 1, 2, 11, 34, 3), 'counts', 'negated', 'visits');
    const counts = [
      { start: 0, end: 10, value: 2, timestamp: 2, closed: true },
      { start: 10, end: 20, value: 1, timestamp: 11, closed: true },
      { start: 30, end: 40, value: 1, timestamp: 34, closed: false },
    ];
    const { body } = await get('/stores/counts/a');
    expect(body).toMatchObject({ key: 'a', windows: counts, next: null, role: 'active', stale: false });
    expect((await get('/stores/counts/a')).body).toEqual(body);
    expect((await get('/stores/negated/a?until=10')).body.windows).toEqual([{ ...counts[0], value: '-2' }]);
    expect(await pages('/stores/counts/a?limit=2&reverse', 'windows')).toEqual([[counts[2], counts[1]], [counts[0]]]);
    expect(await pages('/stores/counts/a?since=1&until=30', 'windows')).toEqual([[counts[1]]]);
    expect(await pages('/stores/counts/a?since=31', 'windows')).toEqual([[]]);
    expectProblem(await get('/stores/counts/b'), 404, 'KEY_NOT_FOUND', /no key "b"/);
    expect((await get('/stores/visits/a')).body.windows).toMatchObject([
      { start: 1, end: 11, value: 3, closed: true },
      { start: 34, end: 34, value: 1, closed: false },
    ]);

    const { rows } = (await post('/stores/counts/lookup?since=10&limit=1', { keys: ['b', 'a'] })).body;
    expect(rows).toEqual([
      { key: 'b', found: false },
      { key: 'a', found: true, windows: [counts[1]], next: expect.any(String) },
    ]);
    expect((await get(`/stores/counts/a?cursor=${rows[1].next}`)).body.windows).toEqual([counts[2]]);
    expectProblem(await get(`/stores/counts/b?cursor=${rows[1].next}`), 400, 'BAD_REQUEST', /^cursor/);

    for (const [timestamp, closed] of [
      [44, false],
      [45, true],
    ]) {
      await produce(at('a', timestamp), 'counts');
      expect((await get('/stores/counts/a?since=30&limit=1')).body.windows).toMatchObject([{ start: 30, closed }]);
    }
    const { partitions } = (await get('/cluster/stores/counts')).body;
    expect(partitions.map(({ streamTime, late }) => [streamTime, late])).toEqual(
      [0, 1, 2, 3].map((partition) => (partition === body.partition ? [45, 1] : [null, 0])),
    );
    for (const handle of handles) {
      expect(await all(handle.store('counts').windows('a', { until: 20 }))).toEqual(counts.slice(0, 2));
      expect(await all(handle.store('counts').windows('b'))).toEqual([]);
      expect(await all(handle.store('negated').scan({ limit: 1 }))).toEqual([
        { key: 'a', window: { start: 0, end: 10 }, value: -2n, timestamp: 2, closed: true },
      ]);
    }
  });

  test('scans with any bounds, direction and page size give what a plain list gives', async () => {
    const { produce, pages } = await run(site, counting);
    const keys = ['', '\0', 'a', 'a\0', 'a\0b', 'ab', 'b', 'ba', 'c', 'd'];
    const model = keys.flatMap((key, n) =>
      Array.from({ length: 40 }, (_, w) => [key, 10 * w]).filter((_, w) => w % (1 + (n % 4) ** 2) === 0),
    );
    await produce(
      model.toSorted((a, b) => a[1] - b[1]).flatMap(([key, start]) => at(key, start)),
      'counts',
    );
    const [key, time] = [fc.constantFrom(...keys), fc.nat(410)];
    const optional = { from: key, to: key, prefix: key, since: time, until: time };
    const query = fc.record(
      { ...optional, reverse: fc.boolean(), limit: fc.constantFrom(3, 17, 100) },
      { requiredKeys: ['limit'] },
    );
    for (const asked of fc.sample(query, { seed: 4, numRuns: 60 })) {
      const { from = '', to = 'z', prefix = '', since = 0, until = 999, reverse } = asked;
      const expected = model.filter(
        ([k, start]) => k >= from && k <= to && k.startsWith(prefix) && start >= since && start < until,
      );
      const rows = (await pages(`/stores/counts?${new URLSearchParams(asked)}`, 'rows')).flat();
      expect(
        rows.map((row) => [row.key, row.window.start]),
        JSON.stringify(asked),
      ).toEqual(reverse ? expected.toReversed() : expected);
    }
  });

  test('a narrow scan seeks past a long run of windows, and ends a page early among very many keys', async () => {
    const { produce, pages } = await run(site, (app, input, options) => {
      app
        .stream(input, options)
        .groupByKey()
        .windowedBy(windows.tumbling({ size: 1, grace: '1d' }))
        .count({ store: 'counts' });
    });
    // Just under what the four partitions skip in one answer each.
    const lowered = vi.spyOn(limits, 'scanSkipsMax', 'get').mockReturnValue(8000);
    onTestFinished(() => lowered.mockRestore());
    const many = Array.from({ length: 1.2 * limits.scanSkipsMax }, (_, n) => n);
    const records = many.flatMap((n) => [...at('long', n), ...at(`short${n}`, 0)]);
    await produce([...records, ...at('short0', 5000), ...at('short9', 5000)], 'counts');
    for (const direction of ['', '&reverse']) {
      const narrow = `/stores/counts?since=5000&until=5001${direction}`;
      expect(await pages(`${narrow}&to=long`, 'rows')).toMatchObject([[{ key: 'long', window: { start: 5000 } }]]);
      const found = await pages(narrow, 'rows');
      expect(found).toHaveLength(2);
      expect(
        found
          .flat()
          .map(({ key }) => key)
          .sort(),
      ).toEqual(['long', 'short0', 'short9']);
    }
  });

  test('a table whose key has a window is written and read where its windows belong', async () => {
    const key = codec.windowed(codec.string(), 10);
    const { produce, get, handles, input } = await run(site, (app, topic, options) =>
      app.table(topic, { ...options, key, store: 'copy' }),
    );
    const keys = [0, 10, 20, 30, 40, 50].map((start) => ({ key: 'a', window: { start, end: start + 10 } }));
    await produce(
      keys.map((each) => ({ key: each, value: 'v' })),
      'copy',
    );
    for (const each of keys)
      expect((await get(`/stores/copy/${JSON.stringify(each)}`)).body).toMatchObject({ key: each, value: 'v' });
    const { position } = await handles[0].produce(
      input,
      keys.map((each) => ({ key: each, value: 'w' })),
    );
    const [, ...places] = Buffer.from(position, 'base64url').toString().split(' ');
    expect(places).toEqual([expect.stringContaining(`${input}:${partitionFor('a', 4)}:`)]);
  });
});

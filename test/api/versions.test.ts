import { codec } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { expectProblem } from './shop.ts';
import { all, run, sites } from './sites.ts';

const versionsOf = (key, byTime) =>
  Object.entries(byTime).map(([time, value]) => ({ key, value, timestamp: Number(time) }));

describe.each(sites)('a versioned store on $name', (site) => {
  test.each([
    ['text', codec.string(), String],
    ['bytes', codec.int32(), Number],
  ])('of %s answers as of a time, and says when that is forgotten', async (_, value, typed) => {
    const { produce, get, post, pages, handles } = await run(site, (app, input, options) =>
      app.table(input, { ...options, value, store: 'rates', history: 100 }),
    );
    const [one, two, three, four] = [1, 2, 3, 4].map(typed);
    await produce([...versionsOf('a', { 10: one, 30: null, 40: three }), ...versionsOf('a', { 20: two })], 'rates');
    const asOf = async (time) => {
      const { status, body } = await get(`/stores/rates/a?asOf=${time}`);
      return status === 200 ? [body.value, body.timestamp] : body.code;
    };
    expect((await get('/stores/rates/a')).body).toMatchObject({ value: three, timestamp: 40 });
    expect(await Promise.all([9, 10, 19, 20, 30, 39, 40, 999].map(asOf))).toEqual([
      ...['KEY_NOT_FOUND', [one, 10], [one, 10], [two, 20]],
      ...['KEY_NOT_FOUND', 'KEY_NOT_FOUND', [three, 40], [three, 40]],
    ]);
    expect((await post('/stores/rates/lookup?asOf=25', { keys: ['a', 'b'] })).body.rows).toEqual([
      { key: 'a', found: true, value: two, timestamp: 20 },
      { key: 'b', found: false },
    ]);

    const versions = [one, two, null, three].map((each, n) => ({ value: each, timestamp: 10 * n + 10 }));
    expect(await pages('/stores/rates/a?versions&limit=3', 'versions')).toEqual([versions.slice(0, 3), [versions[3]]]);
    expect((await pages('/stores/rates/a?versions&limit=1&reverse', 'versions')).flat()).toEqual(versions.toReversed());
    expect(await pages('/stores/rates/a?versions&since=20&until=40', 'versions')).toEqual([versions.slice(1, 3)]);
    expect(await pages('/stores/rates/a?versions&since=41', 'versions')).toEqual([[]]);
    expectProblem(await get('/stores/rates/b?versions'), 404, 'KEY_NOT_FOUND', /no key/);
    for (const handle of handles) {
      expect(await handle.store('rates').get('a', { asOf: 15 })).toBe(one);
      expect(await all(handle.store('rates').versions('a'))).toEqual(versions);
    }

    await produce(versionsOf('a', { 150: four }), 'rates');
    expect(await Promise.all([10, 49, 50, 150].map(asOf))).toEqual([
      'HISTORY_EXPIRED',
      'HISTORY_EXPIRED',
      [three, 40],
      [four, 150],
    ]);
    expectProblem(
      await post('/stores/rates/lookup?asOf=25', { keys: ['a'] }),
      410,
      'HISTORY_EXPIRED',
      /key "a" before 50/,
    );
    expectProblem(await get('/stores/rates/a?versions&until=30'), 410, 'HISTORY_EXPIRED', /^until 30/);
    expectProblem(await get('/stores/rates/a?versions&since=41&until=60'), 410, 'HISTORY_EXPIRED', /^since 41/);
    expect((await get('/stores/rates/a?versions')).body).toMatchObject({
      horizon: 50,
      versions: [versions[3], { value: four }],
    });
    await produce(versionsOf('a', { 49: one }), 'rates');
    expect((await get('/cluster/stores/rates?key=a')).body.partitions).toMatchObject([{ streamTime: 150, late: 1 }]);
  });
});

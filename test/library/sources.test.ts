import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appSite, logKinds, now, rowsOf } from '../support/app.ts';
import { describeKafka } from '../support/kafka.ts';

function tableApp(site, options = {}) {
  const app = topology(site.id, { key: codec.string(), value: codec.json() });
  app.table(site.topic('in'), { store: 'rows', ...options });
  return app;
}

const keysOf = async (handle) => (await rowsOf(handle.store('rows'))).map(([key]) => key).join('');
const at = Date.now() - 60_000;

describe.each(logKinds)('a source’s options on the %s log', (kind) => {
  test.each([
    { name: 'latest', startAt: 'latest', keys: '' },
    { name: 'a time', startAt: new Date(at + 3).toISOString(), keys: 'def' },
  ])('startAt $name holds for the first start alone', async ({ startAt, keys }) => {
    const site = appSite(kind);
    const records = [...'abcdef'].map((key, n) => ({ key, value: '1', timestamp: at + n }));
    await site.write(site.topic('in'), records);
    const first = await site.start(tableApp(site, { startAt }));
    expect(await keysOf(first)).toBe(keys);
    await first.close();
    await site.write(site.topic('in'), [{ key: 'z', value: '1', timestamp: at }]);
    expect(await keysOf(await site.start(tableApp(site, { startAt })))).toBe(`${keys}z`);
  });

  test('a topic that exists keeps its count, and timestamp gives each row its time', async () => {
    const site = appSite(kind);
    const records = [...'aba'].map((key, n) => ({ key, value: n < 2 ? `{"at":${n + 7}}` : null }));
    await site.write(site.topic('in'), records, 2);
    const handle = await site.start(tableApp(site, { partitions: 5, timestamp: (value) => value.at }));
    expect(await handle.store('rows').lookup('b', now)).toMatchObject({ timestamp: 8 });
    expect(await keysOf(handle)).toBe('b');
    expect(await site.partitionCounts([site.topic('in'), `${site.id}-rows-changelog`])).toEqual([2, 2]);
  });
});

test('the embedded log creates a missing source with four partitions', async () => {
  const site = appSite();
  await site.start(tableApp(site));
  expect(await site.partitionCounts([site.topic('in')])).toEqual([4]);
});

describeKafka('a missing source on Kafka', () => {
  test('is waited for, by name, and nothing is created meanwhile', async () => {
    const site = appSite('kafka');
    const starting = site.start(tableApp(site));
    await expect.poll(() => site.logged('waiting for a topic')).toMatchObject([{ topics: [site.topic('in')] }]);
    expect(await site.partitionCounts([site.topic('in'), `${site.id}-checkpoints`])).toEqual([undefined, undefined]);
    await site.write(site.topic('in'), [{ key: 'a', value: '1' }]);
    expect(await keysOf(await starting)).toBe('a');
  });
});

import { setImmediate } from 'node:timers/promises';
import { codec, topology } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appSite, logKinds, now } from '../support/app.ts';
import { faultInjection } from '../support/faults.ts';
import { seeded } from '../support/seeded.ts';

const inject = faultInjection();
const numbered = (count, keys) => Array.from({ length: count }, (_, n) => ({ key: `k${n % keys}`, value: n }));

function effectApp(site, call, options = {}, partitions = 3) {
  const app = topology(site.id, { key: codec.string(), value: codec.json() });
  const stream = app.stream(site.topic('in'), { partitions });
  stream.groupByKey().count({ store: 'counts' });
  stream.effect(call, { name: 'calls', ...options });
  return app;
}

describe.each(logKinds)('an effect on the %s log', (kind) => {
  test('calls in order for each key, within its concurrency, through rejections', async () => {
    const [site, random] = [appSite(kind), seeded(kind)];
    inject();
    const done = [];
    let [underWay, most] = [0, 0];
    const call = async (value, key) => {
      most = Math.max(most, ++underWay);
      for (let turns = random(5); turns >= 0; turns--) await setImmediate();
      underWay--;
      if (random(20) === 0) throw new Error('try again');
      done.push({ key, value });
    };
    const handle = await site.start(effectApp(site, call, { concurrency: 4 }));
    const records = numbered(400, 20);
    await handle.produce(site.topic('in'), records);
    await expect.poll(() => done.length).toBe(records.length);
    const byKey = (a, b) => a.key.localeCompare(b.key);
    expect(done.toSorted(byKey)).toEqual(records.toSorted(byKey));
    expect(most).toBe(4);
    expect(site.logged('an effect failed')[0]).toMatchObject({ effect: 'calls', cause: 'try again' });
  });

  test('calls only once its record has committed', async () => {
    const site = appSite(kind);
    let failuresLeft = 0;
    const faults = inject({ failure: () => (failuresLeft-- > 0 ? 'before' : undefined) });
    const failedBefore = [];
    const handle = await site.start(effectApp(site, () => failedBefore.push(faults.failed()), {}, 1));
    await faults.processed();
    failuresLeft = 3;
    await handle.produce(site.topic('in'), numbered(1, 1));
    await expect.poll(() => failedBefore).toEqual([3]);
  });

  test('a full queue holds the input up, and a restart makes the calls that were cut short', async () => {
    const site = appSite(kind);
    const faults = inject();
    const signals = [];
    const hang = (_value, _key, _record, signal) => new Promise(() => signals.push(signal));
    let handle = await site.start(effectApp(site, hang, { pendingMax: 10 }, 1));
    await handle.produce(site.topic('in'), numbered(50, 1));
    await expect.poll(() => signals).toHaveLength(1);
    await expect(handle.store('counts').get('k0', { after: 'now', timeout: 300 })).rejects.toMatchObject({
      code: 'UNAVAILABLE',
    });
    expect(await faults.read(`${site.id}-calls-changelog`)).toHaveLength(10);

    const done = [];
    handle = await site.start(
      effectApp(site, (value, _key, { offset }) => done.push([value, offset]), { pendingMax: 10 }, 1),
    );
    expect(signals[0].aborted).toBe(true);
    expect(await handle.store('counts').get('k0', now)).toBe(50);
    await expect.poll(() => done).toEqual(numbered(50, 1).map(({ value }) => [value, value]));
  });

  test('a call that times out at its last attempt becomes a dead letter, and its key goes on', async () => {
    const site = appSite(kind);
    const faults = inject();
    const calls = [];
    const call = (value) => (calls.push(value) && value === 1 ? new Promise(() => {}) : undefined);
    const handle = await site.start(effectApp(site, call, { retries: 1, timeout: '20ms' }));
    await handle.produce(site.topic('in'), numbered(3, 1));
    await expect.poll(() => calls).toEqual([0, 1, 1, 2]);
    await expect
      .poll(() => faults.read(`${site.id}-dead-letters`))
      .toMatchObject([
        {
          key: 'k0',
          value: '1',
          headers: expect.arrayContaining([
            ['stillwell.reason', 'effect calls failed at attempt 2, its last: it took over 20ms'],
          ]),
        },
      ]);
  });
});

test('a queued call that new codecs cannot read stops its task alone, and is made once they are back', async () => {
  const site = appSite();
  const app = (value, call) => effectApp(site, call, { value }, 1);
  // The start cannot tell one custom codec from another.
  const [plain, other] = [String, (n) => `0x${n}`].map((encode) =>
    codec.custom({ encode, decode: (bytes) => [7].find((n) => encode(n) === Buffer.from(bytes).toString()) }),
  );
  const down = await site.start(app(plain, () => Promise.reject(new Error('down'))));
  await down.produce(site.topic('in'), [{ key: 'a', value: 7 }]);
  expect(await down.store('counts').get('a', now)).toBe(1);

  const done = [];
  const changed = await site.start(app(other, (value) => done.push(value)));
  await expect
    .poll(() => site.logged('a task stopped'))
    .toMatchObject([{ code: 'STATE_MISMATCH', cause: expect.stringContaining('effect calls cannot read') }]);
  expect(await changed.store('counts').get('a')).toBe(1);

  await site.start(app(plain, (value) => done.push(value)));
  await expect.poll(() => done).toEqual([7]);
});

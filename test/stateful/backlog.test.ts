import { codec, topology, windows } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { appSite, logKinds, now } from '../support/app.ts';
import { faultInjection } from '../support/faults.ts';

const inject = faultInjection();
const text = { key: codec.string(), value: codec.string() };
const tens = windows.tumbling({ size: 10 });
const forever = { store: 'counts', retention: '365d' };

/** Partition `p` is in time order, and is `1 + 4p` times as dense as the first, so that one runs far ahead. */
const backlog = (keyOf, partitions = [0, 1, 2]) =>
  partitions.flatMap((partition) =>
    Array.from({ length: 300 * (1 + 4 * partition) }, (_, n) => ({
      key: keyOf(n),
      value: `g${n % 5}`,
      timestamp: Math.floor(n / (1 + 4 * partition)),
      partition,
    })),
  );

async function counted(handle) {
  let count = 0;
  for await (const { value } of handle.store('counts').scan(now)) count += value;
  return count;
}

const paths = {
  'a repartition': (stream) => stream.groupBy((value) => value),
  'two repartitions and a filter': (stream) =>
    stream
      .selectKey((value) => `via ${value}`)
      .repartition({ name: 'via', partitions: 2 })
      .filter(() => true)
      .groupBy((value) => value, { partitions: 3 }),
  'a detour': (stream) => stream.groupByKey(),
};

describe.each(logKinds)('on the %s log', (kind) => {
  test.each(Object.keys(paths))('windows behind %s count every record of a backlog', async (path) => {
    inject({ stepsPerCommit: () => 200 });
    const site = appSite(kind);
    const records = backlog((n) => `k${n % 7}`);
    await site.write(site.topic('in'), records);
    const app = topology(site.id, text);
    paths[path](app.stream(site.topic('in')))
      .windowedBy(tens)
      .count(forever);
    expect(await counted(await site.start(app))).toBe(records.length);
    expect(site.logged('too late')).toEqual([]);
  });

  test('an idle upstream holds no window open', async () => {
    const faults = inject();
    const site = appSite(kind);
    await site.write(site.topic('in'), [
      { value: 'a', timestamp: 1, partition: 1 },
      ...backlog(() => null, [0]).map((record) => ({ ...record, value: 'a' })),
    ]);
    const app = topology(site.id, text);
    app
      .stream(site.topic('in'))
      .groupBy((value) => value)
      .windowedBy(tens)
      .count({ ...forever, emit: 'close' })
      .toStream()
      .to(site.topic('out'));
    await site.start(app);
    await expect.poll(() => faults.read(site.topic('out'))).toHaveLength(29);
    expect(site.logged('stalled')).toEqual([]);
  });

  test.each([
    { upstreamTimeout: '1h', stalled: 0, timeOf: (n) => 300 + n },
    { upstreamTimeout: '1500ms', stalled: 1, timeOf: () => 0 },
  ])(
    'nor does a busy one that writes nothing, even if its time stands still ($stalled)',
    async ({ upstreamTimeout, stalled, timeOf }) => {
      const faults = inject();
      const site = appSite(kind);
      const app = topology(site.id, { ...text, upstreamTimeout });
      app
        .stream(site.topic('in'), { partitions: 2, writable: true })
        .processValues({ process: (value, _, { forward }) => (value === 'a' ? forward({ value }) : undefined) })
        .groupBy((value) => value)
        .windowedBy(tens)
        .count({ ...forever, emit: 'close' })
        .toStream()
        .to(site.topic('out'));
      const handle = await site.start(app);
      // The downstream task is told that more is always waiting, as it is under steady input.
      const { log } = faults.runtimes()[0].env;
      const ranges = log.ranges.bind(log);
      log.ranges = async (places) =>
        (await ranges(places)).map((range, at) =>
          places[at].topic === site.topic('in') && places[at].partition === 1
            ? { ...range, end: range.end + 1 }
            : range,
        );
      const hits = backlog(() => null, [0]).map((record) => ({ ...record, value: 'a' }));
      let n = 0;
      const dropped = () => ({ key: null, value: 'dropped', timestamp: timeOf(n++), partition: 1 });
      await handle.produce(site.topic('in'), [dropped(), ...hits]);
      await expect
        .poll(() => handle.produce(site.topic('in'), [dropped()]).then(() => faults.read(site.topic('out'))))
        .toHaveLength(29);
      expect(Math.min(site.logged('stalled').length, 1)).toBe(stalled);
    },
  );

  test('a dead upstream holds them open until the timeout, and is then reported', async () => {
    const faults = inject();
    const site = appSite(kind);
    const live = backlog(() => null, [0]).map((record) => ({ ...record, value: 'a' }));
    await site.write(site.topic('in'), [{ value: null, timestamp: 1, partition: 1 }, ...live]);
    const build = (upstreamTimeout) => {
      const app = topology(site.id, { ...text, upstreamTimeout });
      app
        .stream(site.topic('in'), { onError: 'stop' })
        .groupBy((value) => value)
        .windowedBy(tens)
        .count({ ...forever, emit: 'close' })
        .toStream()
        .to(site.topic('out'));
      return app;
    };
    await site.start(build('1h'));
    await expect
      .poll(() => faults.read(`${site.id}-counts-changelog`).then((rows) => new Set(rows.map(({ key }) => key)).size))
      .toBe(30);
    expect(await faults.read(site.topic('out'))).toEqual([]);

    await site.start(build('200ms'));
    await expect.poll(() => faults.read(site.topic('out'))).toHaveLength(29);
    await expect.poll(() => site.logged('stalled')).not.toEqual([]);
  });
});

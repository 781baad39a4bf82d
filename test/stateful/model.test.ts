import { codec, start } from 'stillwell';
import { expect, onTestFinished, test } from 'vitest';
import { silentLogger } from '../../src/model/logger.ts';
import { appSite, logKinds, now } from '../support/app.ts';
import { faultInjection } from '../support/faults.ts';
import { brokers, silenceTimeout } from '../support/kafka.ts';
import { seeded } from '../support/seeded.ts';
import { tempDir } from '../support/temp-dir.ts';
import { everything } from './everything.ts';
import { inputOf, labels, modelOf } from './model.ts';

const inject = faultInjection();
const windowSizes = { tumbling: 200, hopping: 300 };

async function contentOf(store) {
  const rows = {};
  for await (const { key, window, value } of store.scan(now))
    rows[window ? `${key} ${window.start} ${window.end}` : key] = value;
  return rows;
}

function spell(name, { key, value }) {
  if (!(name in windowSizes)) return name === 'distinct' ? JSON.parse(value).id : JSON.parse(value);
  const windowed = codec.windowed(codec.string(), windowSizes[name]).decode(Buffer.from(key, 'latin1'));
  return `${windowed.key} ${windowed.window.start} ${windowed.window.end} ${Buffer.from(value, 'latin1').readDoubleBE()}`;
}

async function secondInstance(app) {
  const handle = await start(app, {
    brokers,
    silenceTimeout,
    port: 0,
    stateDir: tempDir(),
    commitInterval: 20,
    logger: silentLogger,
  });
  onTestFinished(() => handle.close());
  return handle;
}

test.each(logKinds)(
  'every stateful operator gives the model’s result over several partitions: %s',
  { timeout: 180_000 },
  async (kind) => {
    const random = seeded(`${process.env.STILLWELL_TEST_SEED ?? 1} ${kind}`);
    const input = inputOf(random, 4);
    const site = appSite(kind);
    const app = everything(site);
    const failures = [];
    const faults = inject({ stepsPerCommit: () => 20 + random(400), failure: () => failures.shift() });
    const options = { port: 0, silenceTimeout };
    let handle = await site.start(app, options);
    await handle.produce(site.topic('labels'), labels);
    await handle.store(site.topic('labels')).get('g0', now);

    for (const [phase, { rates = [], ...topics }] of input.entries()) {
      if (phase % 2 === 0) failures.push(undefined, phase === 0 ? 'before' : 'after');
      await handle.produce(site.topic('rates'), rates);
      await Promise.all(Object.entries(topics).map(([topic, records]) => handle.produce(site.topic(topic), records)));
      // Tasks move, or start again, with this phase's work under way.
      if (phase === 1 && kind === 'kafka') await secondInstance(app);
      if (phase === 1 && kind === 'embedded') handle = await site.start(app, options);
      await faults.processed();
    }

    const model = modelOf(input);
    for (const [name, expected] of Object.entries(model.outputs)) {
      const written = async () => (await faults.read(site.topic(name))).map((record) => spell(name, record)).sort();
      // Behind a repartition, windows close only once the upstream tasks' marks have come.
      await expect.poll(written, { message: name, interval: 250 }).toEqual(expected);
    }
    for (const [name, expected] of Object.entries(model.stores))
      expect(await contentOf(handle.store(name)), name).toEqual(expected);
    expect(faults.failed()).toBe(3);
    expect(faults.runtimes().map(({ tasks }) => tasks.size > 0)).toEqual(kind === 'kafka' ? [true, true] : [true]);
    expect(site.logged('too late')).toEqual([]);
  },
);

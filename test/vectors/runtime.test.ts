import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spreadKey } from '../../scripts/replay/replay-case.ts';
import { scenarioOf, storesOf } from '../../scripts/replay/scenarios.ts';
import { planOf } from '../../src/dsl/topology.ts';
import { appSite, now } from '../support/app.ts';
import { faultInjection } from '../support/faults.ts';
import { append } from '../support/log-fixture.ts';
import { seeded } from '../support/seeded.ts';
import { tempDir } from '../support/temp-dir.ts';
import { comparable, vectors } from './compare.ts';

const inject = faultInjection();

/** `npm run test:vectors` takes them all. Otherwise each scenario gets one of its long cases. */
const chosen = process.env.STILLWELL_TEST_VECTORS === 'all' ? vectors : vectors.filter(({ id }) => id.endsWith('/7'));

/** Cuts the inputs into writes. Two topics have no order between them, so a write holds one topic's. */
function writesOf(inputs, random) {
  const writes = [];
  for (const { topic, ...record } of inputs) {
    if (writes.at(-1)?.topic !== topic || random(8) === 0) writes.push({ topic, records: [] });
    writes.at(-1).records.push(record);
  }
  return writes;
}

/** Stops the app as a crash would leave it: with its stores as they were at an earlier stop, or with none. */
async function crash(site, handle, earlier, keepsDisk) {
  await handle.close();
  const [stores, copy] = [join(site.stateDir, 'stores'), tempDir()];
  if (existsSync(stores)) cpSync(stores, copy, { recursive: true });
  rmSync(stores, { recursive: true, force: true });
  if (keepsDisk && earlier) cpSync(earlier, stores, { recursive: true });
  return copy;
}

/** Straight to the log, since the app's own writes refuse a table's record that has no key. */
async function produce(faults, { topic, ...codecs }, records) {
  const encode = (codec, data) => (data === null ? null : codec.encode(data));
  const raw = records.map(({ key, value, timestamp }) => [
    encode(codecs.key, key),
    encode(codecs.value, value),
    timestamp,
  ]);
  await append(await faults.runtimes()[0].env.log.claim('producer'), { topic, partition: 0 }, raw);
}

async function outputsOf(app, faults) {
  const sinks = planOf(app).subtopologies.flatMap(({ nodes }) => nodes.filter(({ kind }) => kind === 'sink'));
  const decode = (codec, text) => (text === null ? null : codec.decode(Buffer.from(text, 'latin1')));
  const outputs = {};
  for (const { topic, ...codecs } of sinks) {
    outputs[topic] = (await faults.read(topic)).map(({ key, value, timestamp }) => ({
      topic,
      ...spreadKey(decode(codecs.key, key)),
      value: decode(codecs.value, value),
      timestamp,
    }));
  }
  return outputs;
}

test.each(chosen)('$id agrees through commits, crashes and restores', async (vector) => {
  const random = seeded(vector.id);
  const site = appSite();
  const app = scenarioOf(vector.scenario, vector.params);
  const { sources, globals } = planOf(app);
  for (const topic of sources.keys()) await site.write(topic, [], 1);
  const writes = writesOf(vector.inputs, random);
  const crashesAfter = [random(writes.length), random(writes.length), writes.length - 1];
  const failures = [];
  const faults = inject({ stepsPerCommit: () => 1 + random(8), failure: () => failures.shift() });
  const failsAt = random(writes.length);

  let handle = await site.start(app, { commitInterval: 1 });
  let earlier: string | undefined;
  for (const [index, { topic, records }] of writes.entries()) {
    if (index === failsAt) failures.push(...(random(2) ? ['before'] : []), 'after');
    await produce(faults, sources.get(topic), records);
    for (const { store } of globals) await handle.store(store.name).get('any', now);
    await faults.processed();
    if (!crashesAfter.includes(index)) continue;
    earlier = await crash(site, handle, earlier, random(2) === 0);
    handle = await site.start(app, { commitInterval: 1 });
  }

  const stores = {};
  for (const name of storesOf(vector.scenario)) {
    stores[name] = [];
    for await (const { key, value, window } of handle.store(name).scan(now)) {
      stores[name].push({ key, value, ...(window && { window: { start: window.start, end: window.end } }) });
    }
  }
  // Topics have no order between them, so the vector says which one each output is taken from.
  const byTopic = await outputsOf(app, faults);
  const outputs = [
    ...vector.outputs.flatMap(({ topic }) => byTopic[topic].splice(0, 1)),
    ...Object.values(byTopic).flat(),
  ];
  expect(comparable(vector.compare, { ...vector, outputs, stores })).toEqual(comparable(vector.compare, vector));
  expect(faults.failed()).toBeGreaterThan(0);
});

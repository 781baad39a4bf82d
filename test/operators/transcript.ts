import { codec, topology } from 'stillwell';
import { testDriver } from 'stillwell/testing';
import { expect } from 'vitest';
import { planOf } from '../../src/dsl/topology.ts';
import { TestDriver } from '../../src/testing/driver.ts';
import { batchOf } from '../../src/testing/input-record.ts';
import { Simulation } from '../../src/testing/simulation.ts';

// A record is written `key=value@timestamp`, with `_` for null. A window follows its key, as in `a[0,10]=x@3`.

export const defaults = { key: codec.string(), value: codec.nullable(codec.json()) };
export const skipping = { onCallbackError: 'dead-letter' };
export const seeded = { seed: 4, numRuns: 60 };

export const pair = (left, right) => `${left ?? '_'}+${right ?? '_'}`;
export const concat = (all, value) => `${all}${value ?? '_'}`;
export const concatenated = { initial: () => '', add: concat };

/** Runs an app on the public driver. Its id is `app`, and the remaining options are its topology's. */
export function drive(build, { partitions, now, ...options } = {}) {
  return transcribed(testDriver(appOf(build, options), { partitions, now }));
}

/** As `drive`, with what the driver hides: operators' own stores, and several records in one commit. */
export function driveOpen(build, { partitions = 1, now, ...options } = {}) {
  const simulation = new Simulation(planOf(appOf(build, options)), partitions, now);
  const driver = transcribed(new TestDriver(simulation));
  const everything = { from: '', below: null, reverse: false };
  const storeKeys = () =>
    simulation.tasks.flatMap(({ rows }) =>
      [...rows].flatMap(([store, found]) => [...found.range(everything)].map(([key]) => ({ store, key }))),
    );
  const pipeTogether = (records) => {
    for (const [topic, record] of records) {
      simulation.append(batchOf(record, simulation.plan.sources.get(topic), simulation.topic(topic), 0));
    }
    simulation.settle();
  };
  /** The records of `out` since the last read, and every store's rows. */
  const outcome = () => ({
    outputs: driver.read('out').map(({ key, value, timestamp }) => ({ key, value, timestamp })),
    rows: [...simulation.plan.stores.values()]
      .filter(({ kind }) => kind !== 'internal')
      .flatMap(({ name }) => driver.store(name).scan()),
  });
  return Object.assign(driver, { storeKeys, pipeTogether, outcome });
}

export function appOf(build, options) {
  const app = topology('app', { ...defaults, ...options });
  build(app);
  return app;
}

function transcribed(driver) {
  const lines = () => driver.read().map(lineOf).join(' ');
  return Object.assign(driver, {
    /** What has been written since the last read. A topic other than `out` comes before its records. */
    lines,
    send(topic, text) {
      driver.pipe(topic, ...recordsOf(text));
      return lines();
    },
    wait(duration) {
      driver.advanceWallClock(duration);
      return lines();
    },
    rows: (store) =>
      driver
        .store(store)
        .scan()
        .map((row) => `${keyText(row.window ? row : row.key)}=${valueText(row.value)}`)
        .join(' '),
  });
}

export function recordsOf(text) {
  return text.split(' ').map((word) => {
    const [, key, value, timestamp = 0] = /^(.*)=([^@]*)(?:@(\d+))?$/.exec(word);
    const parsed = value === '_' ? null : /^-?\d+$/.test(value) ? Number(value) : value;
    return { key: key === '_' ? null : key, value: parsed, timestamp: Number(timestamp) };
  });
}

function lineOf({ topic, key, value, timestamp, headers }) {
  if (topic === 'app-dead-letters') return `dead:${headers['stillwell.code']}@${headers['stillwell.timestamp']}`;
  return `${topic === 'out' ? '' : `${topic}:`}${keyText(key)}=${valueText(value)}@${timestamp}`;
}

const keyText = (key) => (key?.window ? `${key.key}[${key.window.start},${key.window.end}]` : valueText(key));
const valueText = (value) => (value === null ? '_' : typeof value === 'object' ? JSON.stringify(value) : `${value}`);

export const failing = (code, message) => expect.objectContaining({ code, message: expect.stringMatching(message) });

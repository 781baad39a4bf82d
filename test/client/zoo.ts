import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codec, start, Type, topology, windows } from 'stillwell';
import { afterAll, beforeAll } from 'vitest';
import { silentLogger } from '../../src/model/logger.ts';

/** A worker's first start also imports the server, which on a busy machine outlasts a hook's minute. */
const startMsMax = 180_000;

const text = { encode: (value) => value, decode: (bytes) => new TextDecoder().decode(bytes) };

/** Each is a table and a store of that name, with the codec for its keys and its values. */
export const codecs = {
  string: codec.string(),
  int32: codec.int32(),
  int64: codec.int64(),
  float64: codec.float64(),
  bytes: codec.bytes(),
  json: codec.json(),
  opaque: codec.custom(text),
  shown: codec.custom({ ...text, schema: Type.String() }),
  windowed: codec.sessionWindowed(codec.int64()),
};

function zoo() {
  const app = topology('zoo', { key: codec.string(), value: codec.int64() });
  for (const [name, each] of Object.entries(codecs)) {
    app.table(name, { key: each, value: each, store: name, partitions: 1 });
  }
  app.table('scores', { store: 'scores', indexes: { score: { key: codec.int64(), of: (score) => score } } });
  app.table('pairs', { key: codec.json(Type.Tuple([Type.String(), Type.Integer()])), store: 'pairs' });
  app.table('rates', { store: 'rates', history: '1h' });
  app.table('closed', { writable: false });
  app.globalTable('flags', { store: 'flags' });
  const clicks = app.stream('clicks').groupByKey();
  clicks.count({ store: 'clicks' });
  const perSecond = clicks.windowedBy(windows.tumbling({ size: '1s', grace: '1d' }));
  perSecond.reduce((sum, more) => sum + more, { store: 'sums', retention: '2d' });
  return app;
}

/** One instance for a file's tests. Its `url` and `handle` are there once they run. */
export function sharedZoo(options = () => ({})) {
  const site = {};
  beforeAll(async () => {
    site.stateDir = mkdtempSync(join(tmpdir(), 'stillwell-'));
    const { stateDir } = site;
    site.handle = await start(zoo(), { stateDir, port: 0, commitInterval: 20, logger: silentLogger, ...options() });
    site.url = site.handle.url;
  }, startMsMax);
  afterAll(async () => {
    await site.handle?.close();
    rmSync(site.stateDir, { recursive: true });
  });
  return site;
}

export async function listOf(iterator) {
  const items = [];
  for await (const item of iterator) items.push(item);
  return items;
}

/** A watch's events up to the first that `isLast` accepts. It leaves the watch open. */
export async function eventsUntil(watch, isLast) {
  const events = [];
  do events.push((await watch.next()).value);
  while (!isLast(events.at(-1)));
  return events;
}

export const isReady = ({ type }) => type === 'ready';

/** Field case 14, and other keys that mean something in a URL. */
export const awkwardKeys = [
  'a/b',
  'a b',
  '%2F',
  '?',
  '#',
  '+',
  'é',
  '서울',
  'k'.repeat(300),
  'lookup',
  '../x',
  'a&b=c',
];

/** A `fetch` that notes each request in its `sent`. */
export function notingFetch() {
  const sent = [];
  const noting = (url, init) => {
    sent.push({ url: new URL(url), ...init });
    return fetch(url, init);
  };
  return Object.assign(noting, { sent, lookups: () => sent.filter(({ url }) => url.pathname.endsWith('/lookup')) });
}

import { appId, tagOf, tags, users } from '../app.ts';

// What the app should do, said again in plain code. Nothing in this folder uses the engine or the runtime.

const repartition = `${appId}-tags-repartition`;
const int32 = (bytes) => bytes.readInt32BE();
const int64 = (bytes) => Number(bytes.readBigInt64BE());

/** A fold that gives null deletes the key. */
export const stores = [
  { name: 'counts', source: 'clicks', input: 'clicks', keys: users, fold: (count = 0) => count + 1, decode: int64 },
  { name: 'sums', source: 'clicks', input: repartition, keys: tags, fold: (sum = 0, id) => sum + id, decode: int32 },
  { name: 'latest', source: 'profiles', input: 'profiles', keys: users, fold: (_, id) => id, decode: int32 },
].map((store) => ({
  ...store,
  changelog: `${appId}-${store.name}-changelog`,
  /** The key that a record of its source changes. */
  keyOf: ({ key, id }) => (store.input === repartition ? tagOf(id) : key),
}));

export const sources = ['clicks', 'profiles'];
export const outputTopics = ['copies', repartition];

export function outputsOf({ topic, key, value }) {
  if (topic !== 'clicks') return [];
  return [
    { topic: 'copies', key, value },
    { topic: repartition, key: tagOf(value), value },
  ];
}

/** Undefined for the runtime's own records: checkpoints, and marks of time, which have no key. */
export function decode({ topic, partition, offset, key, value, headers }) {
  const logged = stores.find(({ changelog }) => changelog === topic);
  if (key === null || !(logged || sources.includes(topic) || outputTopics.includes(topic))) return undefined;
  const decoded = value && (logged?.decode ?? int32)(Buffer.from(value));
  // A delete has no value, so it has its id in a header.
  const id = decoded ?? Number(Buffer.from(headers[0]?.value ?? []).toString());
  return { topic, partition, offset, key: Buffer.from(key).toString(), value: decoded, id };
}

export function put(rows, key, value) {
  if (value === null) rows.delete(key);
  else rows.set(key, value);
}

export function show(rows) {
  return `{${[...rows]
    .sort()
    .map(([key, value]) => `${key}=${value}`)
    .join(' ')}}`;
}

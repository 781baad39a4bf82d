import { codec, topology, windows } from 'stillwell';
import { partitionFor } from '../../src/model/partitioner.ts';

// An app with an indexed store of each kind, and what its scans must give, worked out with arrays and sort.

const partitions = 3;
const windowMs = 10;
const letters = ['\0', 'a', 'b', 'é', '\uffff', '😀'];
const scores = [-1e300, -2.5, -1, 0, 0.5, 1, 2, 10, 1e300];
const indexes = {
  tag: { key: codec.string(), of: ({ tags }) => tags },
  score: { key: codec.float64(), of: ({ score }) => score },
};

export const stores = ['table', 'versioned', 'global', 'windowed', 'scattered'];

export function everyKind(id) {
  const app = topology(id, { key: codec.string(), value: codec.json() });
  const source = { partitions, writable: true };
  app.table(`${id}.table`, { ...source, store: 'table', indexes });
  app.table(`${id}.versioned`, { ...source, store: 'versioned', history: '1d', indexes });
  app.globalTable(`${id}.global`, { ...source, store: 'global', indexes });
  app
    .stream(`${id}.windowed`, source)
    .groupByKey()
    .windowedBy(windows.tumbling({ size: windowMs, grace: '1d' }))
    .reduce((_, latest) => latest, { store: 'windowed', indexes });
  app.stream(`${id}.scattered`, source).process({
    stores: { own: app.keyValueStore('scattered', { indexes }) },
    process: ([key, value], _, { stores: { own } }) => (value === null ? own.delete(key) : own.put(key, value)),
  });
  return app;
}

const compare = (a, b) =>
  typeof a === 'string' ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : (a ?? 0) - (b ?? 0);
const order = (a, b) =>
  compare(a.indexKey, b.indexKey) || compare(a.key, b.key) || a.start - b.start || a.partition - b.partition;

export const idOf = ({ key, start, partition }) => JSON.stringify([key, start, partition]);

export class Model {
  #rows = new Map(stores.map((store) => [store, new Map()]));
  #serial = 0;

  constructor(random) {
    this.random = random;
  }

  pick(items) {
    return items[this.random(items.length)];
  }

  word(lengthMax = 2) {
    return Array.from({ length: this.random(lengthMax + 1) }, () => this.pick(letters)).join('');
  }

  /** Writes or deletes a row, and gives the record that does so. */
  change(store) {
    const isWindowed = store === 'windowed';
    const serial = ++this.#serial;
    const key = this.word(isWindowed ? 1 : 2);
    const tags = Array.from({ length: this.random(4) }, () => this.word());
    const score = this.pick(isWindowed ? [0, 0, 0, 1] : [...scores, null]);
    const value = !isWindowed && this.random(5) === 0 ? null : { tags, score, serial };
    const start = isWindowed ? this.random(40) * windowMs : 0;
    const sender = `sender-${this.random(6)}`;
    const row = { key, start, partition: store === 'scattered' ? partitionFor(sender, partitions) : 0, value };
    if (value === null) this.#rows.get(store).delete(idOf(row));
    else this.#rows.get(store).set(idOf(row), row);
    const timestamp = isWindowed ? start : serial;
    return { row, record: store === 'scattered' ? { key: sender, value: [key, value] } : { key, value, timestamp } };
  }

  query(store) {
    const index = this.pick([undefined, 'tag', 'score']);
    const bound = () => (index === 'score' ? this.pick(scores) : this.word());
    const maybe = (make) => (this.random(3) === 0 ? make() : undefined);
    const range = {
      from: maybe(bound),
      to: maybe(bound),
      prefix: index === 'score' ? undefined : maybe(() => this.word(1)),
    };
    const time = () => this.random(40 * windowMs);
    return {
      index,
      ...(index && this.random(5) === 0 ? { eq: bound() } : range),
      ...(store === 'windowed' && { since: this.pick([time(), undefined]), until: this.pick([time(), undefined]) }),
      reverse: this.random(2) === 0,
    };
  }

  rowsOf(store) {
    return [...this.#rows.get(store).values()];
  }
}

/** What a scan gives of these rows. */
export function scanOf(rows, { index, eq, from = eq, to = eq, prefix, since = 0, until = Infinity, reverse }) {
  const keysOf = ({ value }) => [...new Set([indexes[index].of(value)].flat())].filter((key) => key !== null);
  const entries = rows.flatMap((row) => (index ? keysOf(row).map((indexKey) => ({ ...row, indexKey })) : row));
  const within = entries.filter(({ key, indexKey = key, start }) => {
    const isBetween = compare(from ?? indexKey, indexKey) <= 0 && compare(indexKey, to ?? indexKey) <= 0;
    return isBetween && (prefix === undefined || indexKey.startsWith(prefix)) && start >= since && start < until;
  });
  return within.sort((a, b) => (reverse ? order(b, a) : order(a, b)));
}

export function isAscending(rows) {
  return rows.every((row, at) => at === 0 || order(rows[at - 1], row) < 0);
}

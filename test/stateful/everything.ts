import { codec, topology, windows } from 'stillwell';

/** Input is written a phase at a time, and topics may be read out of step within one. */
export const phaseMs = 1000;
export const joinMs = 40;

const sum = (total, { n }) => total + n;
const float = { value: codec.float64() };
const sums = (store) => ({ store, ...float, initial: () => 0, add: sum });
const pair = (left, right) => `${left?.id ?? '_'}+${right?.id ?? '_'}`;

/** Every stateful operator. Events are `{ id, n, group }` by key, and rows are `{ id, n, owner }`. */
export function everything({ id, topic }) {
  const app = topology(id, { key: codec.string(), value: codec.json() });
  const three = { partitions: 3 };
  const events = app.stream(topic('events'), three);
  const others = app.stream(topic('others'), three);
  const rows = app.table(topic('rows'), { ...three, store: 'rows', partitioner: 'crc32' });
  const extras = app.table(topic('extras'), three);
  const owners = app.table(topic('owners'), { partitions: 2, partitioner: 'fnv1a' });
  const rates = app.table(topic('rates'), { ...three, store: 'rates', history: '1h' });
  const labels = app.globalTable(topic('labels'), { partitions: 5 });

  const byKey = events.groupByKey();
  byKey.count({ store: 'count' });
  byKey.reduce((a, b) => (b.n > a.n ? b : a), { store: 'reduce' });
  byKey
    .cogroup(sum)
    .cogroup(others.groupByKey(), (total, { n }) => total - n)
    .aggregate({ store: 'cogroup', initial: () => 0 });
  events.toTable({ store: 'latest', expiry: { after: 150 } });
  events.distinct({ name: 'distinct', within: '1h', id: ({ n }) => n }).to(topic('distinct'));

  // These lie behind a repartition, and have no grace at all.
  const regrouped = events.selectKey(({ group }) => group).repartition({ name: 'by-group', partitions: 3 });
  const byGroup = regrouped.groupByKey();
  byGroup.aggregate(sums('aggregate'));
  byGroup
    .windowedBy(windows.tumbling({ size: 200 }))
    .aggregate(sums('tumbling'))
    .suppress()
    .toStream()
    .to(topic('tumbling'));
  byGroup
    .windowedBy(windows.hopping({ size: 300, advance: 100 }))
    .aggregate({ ...sums('hopping'), emit: 'close' })
    .toStream()
    .to(topic('hopping'));
  byGroup.windowedBy(windows.sliding({ size: 50 })).aggregate(sums('sliding'));
  byGroup.windowedBy(windows.session({ gap: 30 })).aggregate({ ...sums('session'), merge: (a, b) => a + b });

  const window = { within: joinMs, grace: phaseMs };
  events.join(others, pair, { name: 'inner', ...window }).to(topic('inner'));
  events.outerJoin(others, pair, { name: 'outer', ...window }).to(topic('outer'));
  regrouped
    .leftJoin(
      others.selectKey(({ group }) => group),
      pair,
      { name: 'left', ...window },
    )
    .to(topic('left'));
  events.leftJoin(rates, pair, { grace: phaseMs }).to(topic('rated'));
  events.leftJoin(labels, ({ group }) => group, pair).to(topic('labelled'));

  rows.filter(({ n }) => n % 2 === 0).mapValues(({ n }) => n * 10, { store: 'derived' });
  rows.groupBy(({ owner }) => owner).aggregate({ ...sums('by-owner'), subtract: (total, { n }) => total - n });
  rows.outerJoin(extras, pair, { store: 'table-join' });
  rows.join(owners, ({ owner }) => owner, pair, { store: 'foreign-inner' });
  rows.leftJoin(owners, ({ owner }) => owner, pair, { store: 'foreign-left' });

  const stores = { ids: app.keyValueStore('processed') };
  events.processValues({
    stores,
    process: ({ id }, key, { stores: { ids } }) => ids.put(key, [...(ids.get(key) ?? []), id]),
  });
  return app;
}

import { partitionFor } from '../../src/model/partitioner.ts';
import { joinMs, phaseMs } from './everything.ts';

/** Each phase's records by topic, in time order. The last phase lies far ahead, and so closes all before it. */
export function inputOf(random, phases) {
  let serial = 0;
  const times = (phase, count) =>
    Array.from({ length: count }, () => phase * phaseMs + random(phaseMs)).sort((a, b) => a - b);
  const event = (timestamp) => ({
    key: `k${random(12)}`,
    value: { id: serial++, n: random(20), group: `g${random(7)}` },
    timestamp,
  });
  const row = (keys) => (timestamp) => {
    const value = { id: serial++, n: random(20), owner: random(6) === 0 ? null : `o${random(5)}` };
    return { key: `${keys}${random(keys === 'o' ? 4 : 12)}`, value: random(6) === 0 ? null : value, timestamp };
  };
  const input = Array.from({ length: phases }, (_, phase) => ({
    rates: times(phase, 20).map(row('k')),
    events: times(phase, 120).map(event),
    others: times(phase, 60).map(event),
    rows: times(phase, 80).map(row('r')),
    owners: times(phase, 40).map(row('o')),
    extras: times(phase, 20).map(row('r')),
  }));
  const closers = () =>
    Array.from({ length: 12 }, (_, n) => ({
      key: `end${n}`,
      value: { id: serial++, n: 0, group: `end${n}` },
      timestamp: closingTime,
    }));
  return [...input, { events: closers(), others: closers() }];
}

export const closingTime = 100 * phaseMs;
export const labels = ['g0', 'g1', 'g2', 'g3'].map((key) => ({ key, value: { id: `label ${key}` } }));

const pair = (left, right) => `${left?.id ?? '_'}+${right?.id ?? '_'}`;
const total = (records) => records.reduce((sum, { value }) => sum + value.n, 0);
const mapValues = (object, map) =>
  Object.fromEntries(
    Object.entries(object).flatMap(([key, value]) => (map(value, key) == null ? [] : [[key, map(value, key)]])),
  );
const tableOf = (records) =>
  mapValues(Object.fromEntries(records.map(({ key, value }) => [key, value])), (value) => value);

function groups(records, keyOf = ({ key }) => key) {
  const all = {};
  for (const record of records) all[keyOf(record)] = [...(all[keyOf(record)] ?? []), record];
  return all;
}

/** `boundsOf` gives a key's windows with both ends included, and the end that each is known by. */
function windowSums(byKey, boundsOf) {
  const sums = {};
  for (const [key, records] of Object.entries(byKey)) {
    for (const [start, last, end = last] of boundsOf(records.map(({ timestamp }) => timestamp))) {
      const held = records.filter(({ timestamp }) => timestamp >= start && timestamp <= last);
      if (held.length > 0) sums[`${key} ${start} ${end}`] = total(held);
    }
  }
  return sums;
}

const hops = (size, advance) => () =>
  Array.from({ length: closingTime / advance + 1 }, (_, n) => [
    n * advance,
    n * advance + size - 1,
    n * advance + size,
  ]);
const slides = (size) => (times) =>
  times.flatMap((time) => [Math.max(time - size, 0), time + 1]).map((start) => [start, start + size]);
const sessions = (gap) => (times) => {
  const starts = times.filter((time, at) => at === 0 || time - times[at - 1] > gap);
  const ends = times.filter((time, at) => at === times.length - 1 || times[at + 1] - time > gap);
  return starts.map((start, at) => [start, ends[at]]);
};

function joined(lefts, rights, keyOf, alone) {
  const meets = (a, b) => keyOf(a) === keyOf(b) && Math.abs(a.timestamp - b.timestamp) <= joinMs;
  const unmatched = (own, other) => own.filter((a) => !other.some((b) => meets(a, b)));
  return [
    ...lefts.flatMap((a) => rights.filter((b) => meets(a, b)).map((b) => pair(a.value, b.value))),
    ...(alone.includes('left') ? unmatched(lefts, rights).map(({ value }) => pair(value, null)) : []),
    ...(alone.includes('right') ? unmatched(rights, lefts).map(({ value }) => pair(null, value)) : []),
  ];
}

/** What the app must hold and have written in the end, worked out from the whole input at once. */
export function modelOf(input) {
  const all = (topic) => input.flatMap((phase) => phase[topic] ?? []);
  const [events, others] = [all('events'), all('others')];
  const [rows, owners, extras] = ['rows', 'owners', 'extras'].map((topic) => tableOf(all(topic)));
  const [byKey, othersByKey, byGroup] = [groups(events), groups(others), groups(events, ({ value }) => value.group)];
  const closed = (sums) =>
    Object.entries(sums)
      .filter(([name]) => !name.startsWith('end'))
      .map((entry) => entry.join(' '));
  const [tumbling, hopping] = [windowSums(byGroup, hops(200, 200)), windowSums(byGroup, hops(300, 100))];
  const rateOf = ({ key, timestamp }) =>
    all('rates').findLast((rate) => rate.key === key && rate.timestamp <= timestamp)?.value;
  const everOwned = groups(
    all('rows').filter(({ value }) => value?.owner),
    ({ value }) => value.owner,
  );
  if (new Set(input.at(-1).events.map(({ key }) => partitionFor(key, 3, 'crc32'))).size < 3)
    throw new Error('a partition would stay open');

  const stores = {
    count: mapValues(byKey, ({ length }) => length),
    reduce: mapValues(byKey, (records) => records.toSorted((a, b) => b.value.n - a.value.n)[0].value),
    cogroup: mapValues(byKey, (records, key) => total(records) - total(othersByKey[key] ?? [])),
    latest: tableOf(input.at(-1).events),
    aggregate: mapValues(byGroup, total),
    tumbling,
    hopping,
    sliding: windowSums(byGroup, slides(50)),
    session: windowSums(byGroup, sessions(30)),
    rows,
    rates: tableOf(all('rates')),
    derived: mapValues(rows, ({ n }) => (n % 2 === 0 ? n * 10 : null)),
    'by-owner': mapValues(everOwned, (_, owner) =>
      total(
        Object.values(rows)
          .filter((row) => row.owner === owner)
          .map((value) => ({ value })),
      ),
    ),
    'table-join': mapValues({ ...rows, ...extras }, (_, key) => pair(rows[key], extras[key])),
    'foreign-inner': mapValues(rows, (row) => owners[row.owner] && pair(row, owners[row.owner])),
    'foreign-left': mapValues(rows, (row) => pair(row, owners[row.owner])),
    processed: mapValues(byKey, (records) => records.map(({ value }) => value.id)),
  };
  const outputs = {
    distinct: Object.values(groups(events, ({ key, value }) => `${key} ${value.n}`)).map(([{ value }]) => value.id),
    tumbling: closed(tumbling),
    hopping: closed(hopping),
    inner: joined(events, others, ({ key }) => key, []),
    outer: joined(events, others, ({ key }) => key, ['left', 'right']),
    left: joined(events, others, ({ value }) => value.group, ['left']),
    rated: events.filter(({ timestamp }) => timestamp < closingTime).map((event) => pair(event.value, rateOf(event))),
    labelled: events.map(({ value }) => pair(value, labels.find(({ key }) => key === value.group)?.value)),
  };
  return { stores, outputs: mapValues(outputs, (list) => list.toSorted()) };
}

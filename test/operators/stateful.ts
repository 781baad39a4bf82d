import { windows } from 'stillwell';

const grace = 4;
const kinds = {
  tumbling: windows.tumbling({ size: 6, grace }),
  hopping: windows.hopping({ size: 6, advance: 2, grace }),
  sliding: windows.sliding({ size: 4, grace }),
  session: windows.session({ gap: 2, grace }),
};

/**
 * Every stateful operator, as a stream made from `left` and `right`. All callbacks come from `calls`: `fold` and `join`
 * combine two values, `map` changes one, `test` judges one, `keyOf` gives a key and `timeOf` a time.
 */
export const stateful = {
  table: ({ left }) => left.toTable({ store: 's' }).toStream(),
  'versioned table': ({ left }) => left.toTable({ store: 's', history: 8 }).toStream(),
  'expiring table': ({ left }, { timeOf }) => left.toTable({ store: 's', expiry: { at: timeOf } }).toStream(),
  'table steps': ({ left }, { test, map }) =>
    left.toTable({ store: 's' }).filter(test).mapValues(map, { store: 'mapped' }).toStream(),
  reduce: ({ left }, { fold }) => left.groupByKey().reduce(fold, { store: 's' }).toStream(),
  'expiring aggregate': ({ left }, { fold, initial }) =>
    left
      .groupByKey()
      .aggregate({ store: 's', initial, add: fold, expiry: { after: 5 } })
      .toStream(),
  cogroup: ({ left, right }, { fold, initial }) =>
    left.groupByKey().cogroup(fold).cogroup(right.groupByKey(), fold).aggregate({ store: 's', initial }).toStream(),
  'table groups': ({ left }, { keyOf, fold, map }) =>
    left.toTable({ store: 's' }).mapValues(map).groupBy(keyOf).reduce(fold, fold, { store: 'groups' }).toStream(),
  'suppress for a time': ({ left }, { fold }) =>
    left.groupByKey().reduce(fold, { store: 's' }).suppress({ for: 3 }).toStream(),
  distinct: ({ left }, { timeOf }) => left.distinct({ name: 's', within: 5, id: timeOf }),
  'stream join': ({ left, right }, { join }) => left.outerJoin(right, join, { name: 's', within: 3, grace }),
  'lookup join': ({ left, right }, { join }) => left.leftJoin(right.toTable({ store: 's' }), join),
  'lookup join with grace': ({ left, right }, { join }) =>
    left.leftJoin(right.toTable({ store: 's', history: 8 }), join, { grace }),
  'table join': ({ left, right }, { join, map }) =>
    left
      .toTable({ store: 's' })
      .outerJoin(right.toTable({ store: 'r' }), join)
      .mapValues(map)
      .suppress({ for: 1 })
      .toStream(),
  'foreign-key join': ({ left, right }, { keyOf, join }) =>
    left
      .toTable({ store: 's' })
      .leftJoin(right.toTable({ store: 'r' }), keyOf, join, { store: 'joined' })
      .toStream(),
  processor: ({ left, app }, { fold, initial }) =>
    left.process({
      stores: { s: app.windowStore('s', { size: 4, retention: 8 }) },
      process(value, key, { stores: { s }, record: { timestamp }, forward }) {
        const start = timestamp - (timestamp % 4);
        const [before] = s.windows(key, { since: start });
        const own = structuredClone(key);
        const total = fold(before?.value ?? initial(), value, key);
        s.put(own, start, total);
        forward({ value: total });
      },
    }),
};

for (const [name, kind] of Object.entries(kinds)) {
  const windowed = (left, fold, emit) =>
    left.groupByKey().windowedBy(kind).reduce(fold, { store: 's', retention: 12, emit });
  stateful[`${name} windows`] = ({ left }, { fold, map }) =>
    windowed(left, fold).mapValues(map, { store: 'mapped' }).toStream();
  stateful[`${name} windows on close`] = ({ left }, { fold }) => windowed(left, fold, 'close').toStream();
  stateful[`suppressed ${name} windows`] = ({ left }, { fold }) => windowed(left, fold).suppress().toStream();
}

export const operators = Object.keys(stateful);

/** The operator's results go to `out`, by way of `after`. */
export const appWith =
  (name, calls, after = (stream) => stream) =>
  (app) =>
    after(stateful[name]({ app, left: app.stream('left'), right: app.stream('right') }, calls)).to('out');

/** The same records each time, a little out of order: `[topic, index of a key, number, timestamp]`. */
export function traffic(count, keys = 3) {
  let state = 7;
  const next = (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
  return Array.from({ length: count }, (_, at) => [next(3) ? 'left' : 'right', next(keys), at + next(9), at + next(4)]);
}

/** Callbacks over numbers, which leave keys alone. */
export const onNumbers = {
  initial: () => 1,
  fold: (total, n) => (total * 7 + n) % 1009,
  join: (left, right) => (left ?? 0) * 100 + (right ?? 0),
  map: (n) => n + 1,
  test: (n) => n % 3 > 0,
  keyOf: (n) => `k${n % 3}`,
  timeOf: (n) => n,
};

import { windows } from 'stillwell';
import { expect, test } from 'vitest';
import { planOf } from '../../src/dsl/topology.ts';
import { describePlan } from '../../src/plan/describe.ts';
import { appOf, concat, pair } from './transcript.ts';

/** All but the app's name and its internal topics. */
const described = (build) =>
  `\n${describePlan(planOf(appOf(build)))
    .split('\n\n')
    .slice(1, -1)
    .join('\n')}`;

test('windows show their shape, and where late records go', () => {
  const text = described((app) => {
    const grouped = app.stream('in').distinct({ name: 'seen', within: '90s' }).groupByKey();
    grouped
      .windowedBy(windows.tumbling({ size: '5m', grace: '1m' }))
      .count({ store: 'a', late: 'late' })
      .suppress();
    grouped.windowedBy(windows.hopping({ size: '1h', advance: '15m' })).count({ name: 'b', retention: '7d' });
    grouped.windowedBy(windows.sliding({ size: 250 })).reduce(concat, { store: 'c', retention: '1s', emit: 'close' });
    grouped
      .windowedBy(windows.session({ gap: '1d' }))
      .count({ store: 'd' })
      .suppress({ for: '30s' });
  });
  expect(text).toMatchInlineSnapshot(`
    "
    Sub-topology in
      read in
        distinct within 90s [seen]
          count in tumbling windows of 5m, grace 1m [a]
            write late records to late
            suppress until close [a-suppressed]
          count in hopping windows of 1h every 15m [b]
          reduce in sliding windows of 250ms, on close [c, c-records]
          count in sessions with a gap of 1d [d]
            suppress for 30s [d-suppressed]
    Stores
      a: window, string to int64, retention 1446m
      b: window, string to int64, retention 7d, not exposed
      c: window, string to json, retention 1s
      d: session, string to int64, retention 2d"
  `);
});

test('joins show their kind, and the topics that they pass through', () => {
  const text = described((app) => {
    const [orders, prices] = [app.stream('orders'), app.table('prices', { history: '1h' })];
    const shops = app.table('shops', { expiry: { after: '1d', by: 'wall-clock' } });
    orders.outerJoin(app.stream('payments'), pair, { name: 'paid', after: '5m' });
    orders.leftJoin(prices, pair, { grace: '1m' }).join(app.globalTable('rates'), String, pair);
    prices.leftJoin(shops, String, pair, { store: 'offers' }).join(shops, pair);
  });
  expect(text).toMatchInlineSnapshot(`
    "
    Sub-topology app-offers-answers-repartition
      read orders
        outer stream-join, 0ms before to 5m after [paid-left, paid-right]
        left lookup-join, grace 1m [prices-join]
          inner global-join [rates]
      read prices
        table [prices]
          left lookup-join, grace 1m [prices-join] (as above)
          foreign-key-subscribe
            write app-offers-subscriptions-repartition
          left foreign-key-resolve [offers]
            inner table-join
      read shops
        table [shops]
          foreign-key-respond [offers-subscribers]
            write app-offers-answers-repartition
          inner table-join (as above)
      read payments
        outer stream-join, 0ms before to 5m after [paid-left, paid-right] (as above)
      read app-offers-subscriptions-repartition
        foreign-key-respond [offers-subscribers] (as above)
      read app-offers-answers-repartition
        left foreign-key-resolve [offers] (as above)
    Stores
      prices: versioned, string to json, history 1h, not exposed
      shops: key-value, string to json, expiry by wall-clock, not exposed
      offers: key-value, string to json
      rates: global, string to json, not exposed"
  `);
});

test('branches, schedules and effects show their names', () => {
  const text = described((app) => {
    const { urgent, rest } = app.stream('in').split({ urgent: Boolean });
    urgent.effect(String, { name: 'page' });
    const schedules = [{ every: '1m', by: 'wall-clock', run() {} }];
    rest.process({ stores: { s: app.keyValueStore('batches') }, process() {}, schedules }).to(String);
  });
  expect(text).toMatchInlineSnapshot(`
    "
    Sub-topology in
      read in
        split
          branch urgent
            effect [page]
          branch rest
            process, every 1m by wall-clock [batches]
              write a topic chosen by record
    Stores
      batches: key-value, string to json"
  `);
});

import { testDriver } from 'stillwell/testing';
import { expect, test } from 'vitest';
import adClicks from '../../examples/ad-clicks.ts';
import fraudDetector from '../../examples/fraud-detector.ts';

const minute = 60_000;
const pairs = (records) => records.map(({ key, value }) => [key, value]);

test('a click meets its impression within five minutes, whichever arrives first', () => {
  const driver = testDriver(adClicks, { partitions: 3 });
  const show = (key, at) => driver.pipe('impressions', { key, value: { campaign: `for ${key}`, at } });
  const click = (key, at) => driver.pipe('clicks', { key, value: { at } });
  for (const id of ['just in time', 'too slow', 'ignored']) show(id, 0);
  click('overtaking', 3000);
  show('overtaking', 1000);
  click('never shown', minute);
  click('just in time', 5 * minute);
  click('too slow', 5 * minute + 1);

  expect(pairs(driver.read('clicked-impressions'))).toEqual([
    ['overtaking', { campaign: 'for overtaking', afterMs: 2000 }],
    ['just in time', { campaign: 'for just in time', afterMs: 5 * minute }],
  ]);
});

function bank() {
  const driver = testDriver(fraudDetector, { partitions: 3 });
  const transact = (fields, times = 1) => {
    const value = { account: 'a-1', customer: 'ann', cents: 100, at: 0, ...fields };
    for (let n = 0; n < times; n++) driver.pipe('transactions', { key: `t-${n}`, value });
  };
  return { driver, transact, alerts: () => pairs(driver.read('fraud-alerts')) };
}

test('the fraud detector alerts at more than ten positive amounts of one account in one window', () => {
  const { transact, alerts } = bank();
  transact({}, 10);
  transact({ cents: 0 });
  transact({ cents: -100 });
  transact({ account: 'a-2' }, 10);
  transact({ at: 5 * minute }, 10);
  expect(alerts()).toEqual([]);

  transact({ at: 5 * minute - 1 }, 2);
  expect(alerts()).toEqual([11, 12].map((count) => ['a-1', { count, start: 0, end: 5 * minute }]));
});

test('the fraud detector gives a window one minute of grace', () => {
  const { driver, transact, alerts } = bank();
  transact({}, 10);
  transact({ at: 6 * minute - 1 });
  transact({ at: 1 });
  expect(alerts()).toMatchObject([['a-1', { count: 11 }]]);

  transact({ at: 6 * minute });
  transact({ at: 2 });
  expect(alerts()).toEqual([]);
  expect(driver.read('late-transactions')).toMatchObject([{ key: 'a-1', value: { at: 2 } }]);
});

test('the fraud detector re-keys transactions and enriches them from the customers', () => {
  const { driver, transact } = bank();
  const ann = { name: 'Ann', country: 'IE' };
  driver.pipe('customers', { key: 'ann', value: ann });
  transact({ cents: 1 });
  transact({ cents: -1 });
  transact({ cents: 2, customer: 'unknown' });

  expect(pairs(driver.read('enriched-transactions'))).toMatchObject([
    ['ann', { transaction: { cents: 1 }, customer: ann }],
    ['unknown', { transaction: { cents: 2 }, customer: null }],
  ]);
});

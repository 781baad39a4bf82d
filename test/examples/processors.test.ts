import { testDriver } from 'stillwell/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import purgeExpired from '../../examples/purge-expired.ts';
import routing from '../../examples/routing.ts';
import spendingLimit from '../../examples/spending-limit.ts';
import { OpenStore } from '../../src/state/open-store.ts';

const pairs = (records) => records.map(({ key, value }) => [key, value]);

test('a spending limit holds to the cent', () => {
  const driver = testDriver(spendingLimit, { partitions: 3 });
  const limit = (key, value) => driver.pipe('limits', { key, value });
  const pay = (customer, cents) => {
    driver.pipe('payments', { key: null, value: { customer, cents } });
    return driver.read('decisions').map(({ key, value }) => [key, value.approved, value.centsLeft]);
  };

  limit('ann', 30);
  expect(pay('ann', 10)).toEqual([['ann', true, 20]]);
  expect(pay('ann', 21)).toEqual([['ann', false, 20]]);
  expect(pay('ann', 20)).toEqual([['ann', true, 0]]);
  limit('ann', 5);
  expect(pay('ann', 1)).toEqual([['ann', false, 0]]);

  expect(pay('bob', 1)).toEqual([['bob', false, 0]]);
  const most = Number.MAX_SAFE_INTEGER;
  limit('bob', most);
  expect(pay('bob', most - 1)).toEqual([['bob', true, 1]]);
  expect(pay('bob', 2)).toEqual([['bob', false, 1]]);
  expect(pairs(driver.store('spent').scan())).toEqual([
    ['ann', 30],
    ['bob', most - 1],
  ]);
});

test('offers are purged at their own times, by their latest update', () => {
  const driver = testDriver(purgeExpired, { partitions: 3 });
  const offer = (key, expiresAt) => driver.pipe('offer-updates', { key, value: { cents: 100, expiresAt } });
  const purgedAfter = (duration) => {
    driver.advanceWallClock(duration);
    return driver.read('expired-offers').map(({ key, value }) => [key, value.expiresAt]);
  };
  offer('plain', 9000);
  offer('prolonged', 2000);
  offer('prolonged', 100_000);
  offer('cut short', 200_000);
  offer('cut short', 10_000);

  expect(purgedAfter('8s')).toEqual([]);
  expect(purgedAfter('1s')).toEqual([['plain', 9000]]);
  expect(purgedAfter('1s')).toEqual([['cut short', 10_000]]);
  expect(driver.store('offers').scan()).toMatchObject([{ key: 'prolonged' }]);
  expect(purgedAfter('1h')).toEqual([['prolonged', 100_000]]);
  expect([...driver.store('offers').scan(), ...driver.store('deadlines').scan()]).toEqual([]);
});

test('a purge reads no more keys from a large store than from a small one', () => {
  const keys = vi.spyOn(OpenStore.prototype, 'keys');
  onTestFinished(() => keys.mockRestore());
  const keysRead = (offers) => {
    const driver = testDriver(purgeExpired);
    const offer = (key, expiresAt) => driver.pipe('offer-updates', { key, value: { cents: 100, expiresAt } });
    for (let id = 0; id < offers; id++) offer(`${id}`, 60_000 + id);
    keys.mockClear();
    offer('due', 500);
    driver.advanceWallClock('1s');
    expect(driver.read('expired-offers')).toMatchObject([{ key: 'due' }]);
    return keys.mock.results.flatMap(({ value }) => value).length;
  };
  expect(keysRead(10)).toBeGreaterThan(0);
  expect(keysRead(500)).toBe(keysRead(10));
});

test('tickets are routed by content, and low ones wait for the hourly digest', () => {
  const driver = testDriver(routing, { partitions: 3 });
  const open = (key, team, priority) => driver.pipe('tickets', { key, value: { team, priority, subject: key } });
  open('a', 'billing', 'urgent');
  open('b', 'billing', 'normal');
  open('c', 'shipping', 'normal');
  open('d', 'billing', 'low');
  open('e', 'shipping', 'low');
  open('f', 'billing', 'low');
  driver.advanceWallClock('59m');
  expect(driver.read().map(({ key, topic }) => [key, topic])).toEqual([
    ['a', 'on-call'],
    ['b', 'tickets-billing'],
    ['c', 'tickets-shipping'],
  ]);

  driver.advanceWallClock('1m');
  expect(pairs(driver.read('hourly-digests')).sort()).toEqual([
    ['billing', { tickets: 2, latest: 'f' }],
    ['shipping', { tickets: 1, latest: 'e' }],
  ]);
  driver.advanceWallClock('1h');
  expect(driver.read()).toEqual([]);
});

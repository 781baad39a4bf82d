import { expect, test } from 'vitest';
import app from '../../scripts/chaos/app.mjs';
import { check } from '../../scripts/chaos/check.ts';
import { stores } from '../../scripts/chaos/history.ts';
import { testDriver } from '../../src/testing.ts';

const event = (id, user) => ({ id, user, page: 'home' });
const [a, b, c, d] = [event('a', 'ann'), event('b', 'ann'), event('c', 'bob'), event('d', 'ann')];

/** What the real app makes of these events. */
function outcomeOf(...events) {
  const driver = testDriver(app);
  for (const { id, user, page } of events) driver.pipe('events', { key: user, value: { id, page } });
  const outputs = Object.fromEntries(
    stores.map((store) => [store, driver.read(store).map(({ key, value }) => ({ key, value }))]),
  );
  const latest = (rows) => [...new Map(rows.map((row) => [row.key, row])).values()];
  const rows = Object.fromEntries(stores.map((store) => [store, latest(outputs[store])]));
  return { inputs: events.map(({ id }) => id), outputs, rows };
}

const writes = [
  { events: [a], status: 200 },
  { events: [b, c], status: 'timeout' },
  { events: [d], status: 503, code: 'FENCED' },
];
const sound = outcomeOf(a, b, c);
const [first, second] = sound.outputs['by-user'].map(({ value }) => value);
const read = (sentAt, more) => ({
  store: 'by-user',
  key: 'ann',
  sentAt,
  answeredAt: sentAt + 2,
  stale: false,
  ...more,
});
const hit = (sentAt, value, more) => read(sentAt, { status: 200, value, ...more });
const miss = (sentAt, more) => read(sentAt, { status: 404, code: 'KEY_NOT_FOUND', ...more });
const rulesBroken = (outcome, reads = []) => [...new Set(check({ writes, reads }, outcome).map(({ rule }) => rule))];

test('the checker passes what the guarantees allow', () => {
  const reads = [
    miss(0),
    hit(10, first, { after: 'a' }),
    miss(11),
    hit(20, second, { stale: true }),
    hit(30, first),
    hit(40, second),
    hit(50, first, { stale: true }),
    read(60, { status: 503, code: 'UNAVAILABLE' }),
  ];
  expect(rulesBroken(sound, reads)).toEqual([]);
  expect(rulesBroken(outcomeOf(a))).toEqual([]);
});

const withPart = (part, store, rows) => ({ ...sound, [part]: { ...sound[part], [store]: rows } });
const another = outcomeOf(a, b, c);
const rolledBack = another.outputs['by-user'][0];

test.each([
  ['a lost write', outcomeOf(b, c), 'acknowledged write miscounted'],
  ['a record processed twice', { ...outcomeOf(a, a, b, c), inputs: sound.inputs }, 'acknowledged write miscounted'],
  ['half a write', outcomeOf(a, b), 'unknown write miscounted'],
  [
    'a write in doubt that is stored and not processed',
    { ...outcomeOf(a), inputs: sound.inputs },
    'unknown write miscounted',
  ],
  ['a refused write that is stored', outcomeOf(a, b, c, d), 'refused write miscounted'],
  ['a record from nowhere', outcomeOf(a, event('z', 'ann')), 'record never written'],
  ['a record under another key', outcomeOf(event('a', 'bob')), 'record never written'],
  [
    'state that outlived its abort',
    withPart('outputs', 'by-user', sound.outputs['by-user'].with(0, rolledBack)),
    'broken chain',
  ],
  ['a lost row', withPart('rows', 'by-page', []), 'store differs from output'],
  ['a row of another history', withPart('rows', 'by-page', another.rows['by-page']), 'store differs from output'],
])('the checker catches %s', (_, outcome, rule) => {
  expect(rulesBroken(outcome)).toEqual([rule]);
});

test.each([
  ['the right count from an aborted try', [hit(0, rolledBack.value, { stale: true })], 'value never committed'],
  ['a miss of a key that was shown', [hit(0, first), miss(10)], 'false 404'],
  ['a miss after its write', [miss(0, { after: 'a' })], 'false 404'],
  ['a hit from before its write', [hit(0, first, { after: 'b' })], 'read lacks its `after`'],
  ['a former owner', [hit(0, second), hit(10, first)], 'old value given as fresh'],
  ['a 500', [read(0, { status: 500, code: 'INTERNAL' })], 'unexpected status'],
])('the checker catches a read of %s', (_, reads, rule) => {
  expect(rulesBroken(sound, reads)).toEqual([rule]);
});

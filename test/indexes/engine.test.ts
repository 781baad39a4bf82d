import { codec, topology, windows } from 'stillwell';
import { testDriver } from 'stillwell/testing';
import { describe, expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';

const defaults = { key: codec.string(), value: codec.json() };
const byTag = (of = ({ tags }) => tags, key = codec.string()) => ({ tag: { key, of } });
const entries = (driver, bounds = {}, store = 's') =>
  driver
    .store(store)
    .scan({ index: 'tag', ...bounds })
    .map(({ indexKey, key }) => `${indexKey} ${key}`);
const tagged = (key, tags, timestamp = 0) => ({ key, value: tags === null ? null : { tags }, timestamp });

function tableOf(options, { kind = 'table', ...settings } = {}) {
  const app = topology('app', { ...defaults, ...settings });
  app[kind]('in', { store: 's', ...options });
  return testDriver(app, { partitions: 3 });
}

describe.each(['table', 'globalTable'])('an index of a %s', (kind) => {
  test('gives a row several entries, one or none, and follows its updates and its delete', () => {
    const driver = tableOf({ indexes: byTag() }, { kind });
    driver.pipe('in', tagged('a', ['x', 'y', 'x', null]), tagged('b', 'x'), tagged('c', []), tagged('d', undefined));
    expect(entries(driver)).toEqual(['x a', 'x b', 'y a']);
    driver.pipe('in', tagged('a', ['y', 'z']), tagged('b', []), tagged('c', 'y'));
    expect(entries(driver, { reverse: true })).toEqual(['z a', 'y c', 'y a']);
    driver.pipe('in', tagged('a', null));
    expect(entries(driver, { eq: 'y' })).toEqual(['y c']);
    driver.pipe('in', tagged('a', 'w'));
    expect(entries(driver)).toEqual(['w a', 'y c']);
  });

  test('takes an array for one JSON key, and a Set for several', () => {
    const of = ({ tags }, key) => (key === 'set' ? new Set(tags.map((tag) => [tag])) : tags);
    const driver = tableOf({ indexes: byTag(of, codec.json()) }, { kind });
    driver.pipe('in', tagged('array', [10, 9]), tagged('set', [10, 9]));
    expect(entries(driver)).toEqual(['9 set', '10 set', '10,9 array']);
  });

  test('has its own copy of the value to change', () => {
    const drain = ({ tags }) => tags.splice(0);
    const driver = tableOf({ indexes: { first: byTag(drain).tag, ...byTag(drain) } }, { kind });
    driver.pipe('in', tagged('a', ['x']), tagged('a', ['y']));
    expect(entries(driver)).toEqual(['y a']);
    expect(driver.store('s').get('a')).toEqual({ tags: ['y'] });
  });
});

const fail = () => {
  throw new Error('no tags here');
};

describe.each([
  ['throws', fail, 'CALLBACK_FAILED', /no tags here/],
  ['gives the wrong type', () => 7, 'CALLBACK_FAILED', /index tag of store s gave what its codec refuses/],
  ['is async', async () => 'x', 'CALLBACK_FAILED', /returned a promise/],
  ['gives too many keys', () => Array(limits.indexEntriesMax + 1).fill('x'), 'CALLBACK_FAILED', /gave 1001 keys/],
  ['gives too long a key', () => 'x'.repeat(limits.keyBytesMax), 'KEY_TOO_LONG', /index less of it/],
])('a callback that %s', (_, bad, code, message) => {
  // The first index has taken the record by the time that the second refuses it.
  const indexes = { first: byTag().tag, ...byTag(({ tags }) => (tags === 'bad' ? bad() : tags)) };

  test.each(['table', 'globalTable'])('leaves nothing of its record in a %s that skips it', (kind) => {
    const driver = tableOf({ indexes }, { kind, onCallbackError: 'dead-letter' });
    driver.pipe('in', tagged('a', 'x'), tagged('a', 'bad'), tagged('b', 'bad'), tagged('c', 'y'));
    expect(entries(driver)).toEqual(['x a', 'y c']);
    expect(entries(driver, { index: 'first' })).toEqual(['x a', 'y c']);
    expect(driver.store('s').scan()).toMatchObject([{ value: { tags: 'x' } }, { key: 'c' }]);
    expect(driver.read('app-dead-letters')).toHaveLength(kind === 'table' ? 2 : 0);
  });

  test.each(['table', 'globalTable'])('stops a %s before its record', (kind) => {
    const driver = tableOf({ indexes, onError: 'stop' }, { kind });
    driver.pipe('in', tagged('a', 'x'));
    const error = expect.objectContaining({ code, message: expect.stringMatching(message) });
    expect(() => driver.pipe('in', tagged('a', 'bad'))).toThrow(error);
    expect(entries(driver, { index: 'first' })).toEqual(['x a']);
  });
});

test('a record that fails further on leaves no entry', () => {
  const app = topology('app', { ...defaults, onCallbackError: 'dead-letter' });
  app
    .table('in', { store: 's', indexes: byTag() })
    .toStream()
    .peek(({ tags }) => tags === 'bad' && fail());
  const driver = testDriver(app);
  driver.pipe('in', tagged('a', 'x'), tagged('a', 'bad'), tagged('b', 'bad'));
  expect(entries(driver)).toEqual(['x a']);
});

test('an aggregate that is changed in place moves in its index', () => {
  const app = topology('app', defaults);
  const add = (sum, more) => Object.assign(sum, { total: sum.total + more });
  const indexes = byTag(({ total }) => total, codec.float64());
  app
    .stream('in')
    .groupByKey()
    .aggregate({ store: 's', initial: () => ({ total: 0 }), add, indexes });
  const driver = testDriver(app, { partitions: 2 });
  driver.pipe('in', { key: 'a', value: 1 }, { key: 'b', value: 2 }, { key: 'a', value: 9 });
  expect(entries(driver)).toEqual(['2 b', '10 a']);
});

test('a versioned table indexes its latest values', () => {
  const driver = tableOf({ history: '1h', indexes: byTag() });
  driver.pipe('in', tagged('a', 'new', 20), tagged('a', 'old', 10), tagged('b', 'x', 20), tagged('b', null, 30));
  driver.pipe('in', tagged('b', 'late', 25));
  expect(entries(driver)).toEqual(['new a']);
});

test('merged sessions leave the index, and its callback is given the key without its window', () => {
  const app = topology('app', defaults);
  const indexes = byTag((count, key) => `${key}${count}`);
  app
    .stream('in')
    .groupByKey()
    .windowedBy(windows.session({ gap: 10, grace: 100 }))
    .count({ store: 's', indexes });
  const driver = testDriver(app);
  driver.pipe('in', tagged('a', '', 0), tagged('a', '', 20));
  expect(entries(driver)).toEqual(['a1 a', 'a1 a']);
  driver.pipe('in', tagged('a', '', 10));
  expect(driver.store('s').scan({ index: 'tag' })).toMatchObject([{ indexKey: 'a3', window: { start: 0, end: 20 } }]);
});

test('an index cannot share its changelog with a store', () => {
  const app = topology('app', defaults);
  app.table('in', { store: 's', indexes: byTag() });
  app.table('other', { store: 's-index-tag' });
  expect(() => testDriver(app)).toThrow(/s-index-tag/);
});

test.each([
  [[], /must be an object/],
  [{ 'a b': byTag().tag }, /name of an index/],
  [{ tag: { of: fail } }, /index tag of store s has no key codec/],
  [{ tag: { key: codec.string() } }, /of, in index tag/],
  [{ tag: { ...byTag().tag, version: 0 } }, /version of index tag/],
  [{ tag: { ...byTag().tag, unique: true } }, /unique/],
])('the builder refuses indexes of %j', (indexes, message) => {
  expect(() => tableOf({ indexes })).toThrow(message);
});

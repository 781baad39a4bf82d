import { readFileSync } from 'node:fs';
import { testDriver } from 'stillwell/testing';
import { expect, test } from 'vitest';
import app from '../../examples/change-capture/app.ts';
import { serve } from '../api/shop.ts';
import { root, spawnProgram } from '../support/process.ts';

const read = (file) => readFileSync(`${root}examples/change-capture/${file}`, 'utf8');
const { records } = JSON.parse(read('changes.json'));
const topic = 'shop.public.customers';

function driven() {
  const driver = testDriver(app, { partitions: 3 });
  const store = driver.store('customers');
  const byEmail = () => store.scan({ index: 'email' }).map(({ indexKey, key }) => `${indexKey} ${key.id}`);
  return { driver, store, byEmail };
}

test.each([
  ['as they came', records],
  ['without tombstones', records.filter(({ value }) => value !== null)],
  ['with only a tombstone for the delete', records.filter(({ value }) => value?.op !== 'd')],
  ['sent twice', [...records, ...records]],
])('changes %s give the table, by id and by address', (_, changes) => {
  const { driver, store, byEmail } = driven();
  driver.pipe(topic, ...changes);
  expect([1, 2, 3].map((id) => store.get({ id })?.email)).toEqual(['Ann@example.org', undefined, null]);
  expect(byEmail()).toEqual(['ann@example.org 1']);
  expect(driver.read()).toEqual([]);
});

test('a row with a new primary key is found by its address under that one', () => {
  const { driver, byEmail } = driven();
  const after = { id: 9, name: 'ann', email: 'ann@example.org' };
  driver.pipe(topic, ...records, { key: { id: 1 }, value: { op: 'd', after: null } }, { key: { id: 1 }, value: null });
  driver.pipe(topic, { key: { id: 9 }, value: { op: 'c', after } });
  expect(byEmail()).toEqual(['ann@example.org 9']);
});

test('both reads on its page give the answer that it shows', async () => {
  const page = read('README.md');
  const [, [, commands]] = page.matchAll(/```sh\n(.*?)```/gs);
  const { url } = await serve(app);
  const script = commands.replaceAll('localhost:7070', url);
  const { stdout } = await spawnProgram('sh', ['-ec', script], { cwd: root }).exited;
  expect(stdout.split(/Both reads give `(.+?)`/.exec(page)[1])).toHaveLength(3);
});

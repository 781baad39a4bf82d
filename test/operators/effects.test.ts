import { expect, test } from 'vitest';
import { drive, skipping } from './transcript.ts';

function calling(options, call = () => {}) {
  const calls = [];
  const effect = async (value, key, record) => {
    calls.push(`${key}=${value}`);
    await call(value, record);
  };
  const driver = drive((app) => {
    const source = app.stream('in');
    source.effect(effect, { name: 'notify', ...options });
    source.mapValues((value) => value.toFixed()).to('out');
  }, skipping);
  return { driver, calls };
}

test('calls wait for runEffects, keep their order, and are made once', async () => {
  const { driver, calls } = calling();
  driver.send('in', 'a=1 _=2 a=3');
  expect(calls).toEqual([]);
  await Promise.all([driver.runEffects(), driver.runEffects()]);
  await driver.runEffects();
  expect(calls).toEqual(['a=1', 'null=2', 'a=3']);
});

test('a call knows its record', async () => {
  const records = [];
  const { driver } = calling({}, (_, record) => records.push({ ...record, headers: record.header('trace') }));
  driver.pipe('in', { key: 'a', value: 1, timestamp: 5, headers: { trace: 't' } });
  await driver.runEffects();
  expect(records).toEqual([{ topic: 'in', partition: 0, offset: 0, timestamp: 5, headers: 't' }]);
});

test('a record that fails elsewhere causes no call', async () => {
  const { driver, calls } = calling();
  expect(driver.send('in', 'a=x@1 a=2@2')).toBe('dead:CALLBACK_FAILED@1 a=2@2');
  await driver.runEffects();
  expect(calls).toEqual(['a=2']);
});

test.each([0, 2])('after %i retries a call becomes a dead letter, and the next is made', async (retries) => {
  const { driver, calls } = calling({ retries }, (value) => value === 1 && Promise.reject(new Error('down')));
  driver.send('in', 'a=1@5 a=2');
  await driver.runEffects();
  expect(calls).toEqual([...Array(retries + 1).fill('a=1'), 'a=2']);
  const reason = `effect notify failed at attempt ${retries + 1}, its last: down`;
  expect(driver.read('app-dead-letters')).toMatchObject([{ headers: { 'stillwell.reason': reason } }]);
});

test('a call that would be tried for ever rejects the run, and stays first', async () => {
  let isDown = true;
  const { driver, calls } = calling({}, () => isDown && Promise.reject(new Error('down')));
  driver.send('in', 'a=1 a=2');
  await expect(driver.runEffects()).rejects.toThrow('down');
  isDown = false;
  await driver.runEffects();
  expect(calls).toEqual(['a=1', 'a=1', 'a=2']);
});

test('a full queue holds the input up, and loses none of it', async () => {
  const { driver, calls } = calling({ pendingMax: 2 });
  expect(driver.send('in', 'a=1 a=2 a=3 a=4')).toBe('a=1@0 a=2@0');
  await driver.runEffects();
  expect(driver.lines()).toBe('a=3@0 a=4@0');
  expect(calls).toHaveLength(4);
});

test('after a change of key, calls are in order for the new one', async () => {
  const calls = [];
  const driver = drive(
    (app) =>
      app
        .stream('in')
        .selectKey(() => 'all')
        .effect((value) => calls.push(value), { name: 'notify' }),
    { partitions: 3 },
  );
  driver.send('in', 'a=1 b=2 c=3 d=4 e=5');
  await driver.runEffects();
  expect(calls).toEqual([1, 2, 3, 4, 5]);
});

test('each attempt gets the value as it was queued', async () => {
  const seen = [];
  const call = (value) => {
    seen.push(value.n++);
    throw new Error('down');
  };
  const driver = drive((app) => app.stream('in').effect(call, { name: 'notify', retries: 1 }));
  driver.pipe('in', { key: 'a', value: { n: 1 } });
  await driver.runEffects();
  expect(seen).toEqual([1, 1]);
});

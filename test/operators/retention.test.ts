import { windows } from 'stillwell';
import { expect, test } from 'vitest';
import { appWith, onNumbers, operators, traffic } from './stateful.ts';
import { drive, driveOpen, pair } from './transcript.ts';

/** These keep a row for each key for good. */
const lasting = /^(table|versioned|reduce|cogroup|suppress for|lookup|foreign)/;

test.each(operators)('%s: once time has moved on, only the latest records have left any state', (name) => {
  const stateAfter = (records) => {
    const driver = driveOpen(appWith(name, onNumbers));
    driver.pipeTogether(records.map(([topic, key, value, timestamp]) => [topic, { key: `k${key}`, value, timestamp }]));
    const most = driver.storeKeys().length;
    for (const timestamp of [1000, 2000]) {
      for (const topic of ['left', 'right']) {
        const keys = lasting.test(name) ? ['k0', 'k1', 'k2'] : ['last'];
        driver.pipe(topic, ...keys.map((key, at) => ({ key, value: timestamp + 3 + at, timestamp })));
      }
    }
    return { most, stores: driver.storeKeys().map(({ store }) => store) };
  };
  const busy = stateAfter(traffic(100));
  expect(busy.most).toBeGreaterThan(0);
  expect(busy.stores).toEqual(stateAfter([]).stores);
});

test.each([
  ['tumbling', windows.tumbling({ size: 10 }), 'a[0,10]', 29, 30],
  ['hopping', windows.hopping({ size: 10, advance: 5 }), 'a[0,10]', 29, 30],
  ['sliding', windows.sliding({ size: 10 }), 'a[0,10]', 39, 40],
  ['session', windows.session({ gap: 10 }), 'a[1,1]', 30, 31],
])('a %s window leaves when the latest is its retention ahead, with no tombstone', (_, kind, first, kept, gone) => {
  const driver = drive((app) =>
    app.stream('in').groupByKey().windowedBy(kind).count({ store: 's', retention: 30 }).toStream().to('out'),
  );
  driver.send('in', `a=x@1 b=x@${kept}`);
  expect(driver.rows('s')).toContain(first);
  expect(driver.send('in', `c=x@${gone}`)).not.toContain('=_');
  expect(driver.rows('s')).not.toContain(first);
});

test('the shortest retention loses no final result', () => {
  const kind = windows.hopping({ size: 10, advance: 5 });
  const driver = drive((app) =>
    app
      .stream('in')
      .groupByKey()
      .windowedBy(kind)
      .count({ store: 's', retention: 10, emit: 'close' })
      .toStream()
      .to('out'),
  );
  expect(driver.send('in', 'a=x@7 b=x@1000')).toBe('a[0,10]=1@7 a[5,15]=1@7');
  expect(driver.rows('s')).not.toContain('a');
});

test('a foreign-key join forgets rows that are deleted', () => {
  const driver = driveOpen(appWith('foreign-key join', onNumbers), { partitions: 3 });
  driver.send('right', 'k1=1');
  driver.send('left', 'a=1 b=1 a=2 a=_ b=_');
  expect(driver.storeKeys()).toEqual([{ store: 'r', key: 'k1' }]);
});

test.each([windows.tumbling({ size: 10 }), windows.session({ gap: 10 })])(
  'a foreign-key join forgets windows that have expired, case %#',
  (kind) => {
    const driver = driveOpen(
      (app) => {
        const counts = app.stream('in').groupByKey().windowedBy(kind).count({ name: 's', retention: 10 });
        counts.join(app.table('right'), (count) => `k${count}`, pair, { store: 'joined' });
      },
      { partitions: 3 },
    );
    driver.send('in', 'a=x@0 a=x@1 a=x@100 a=x@200');
    driver.send('right', 'k1=y k2=z');
    expect(driver.rows('joined')).toMatch(/^a\[200,\d+\]=1\+y$/);
    expect(driver.storeKeys().filter(({ store }) => store.startsWith('joined-subscribe'))).toHaveLength(2);
  },
);

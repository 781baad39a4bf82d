import { windows } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { concat, drive, failing, pair } from './transcript.ts';

const windowed = (source, kind, options) =>
  source
    .groupByKey()
    .windowedBy(kind)
    .reduce(concat, { store: 'all', ...options });
const final = (kind) => (app) => windowed(app.stream('in'), kind, { emit: 'close' }).toStream();

describe('idleClose', () => {
  const idleClose = 100;
  const held = {
    tumbling: [final(windows.tumbling({ size: 10, idleClose })), 'a[0,10]=x@5'],
    hopping: [final(windows.hopping({ size: 10, advance: 5, idleClose })), 'a[0,10]=x@5 a[5,15]=x@5'],
    sliding: [final(windows.sliding({ size: 3, idleClose })), 'a[2,5]=x@5'],
    session: [final(windows.session({ gap: 10, idleClose })), 'a[5,5]=x@5'],
    suppressed: [
      (app) =>
        windowed(app.stream('in'), windows.tumbling({ size: 10, idleClose }))
          .suppress()
          .toStream(),
      'a[0,10]=x@5',
    ],
    repartitioned: [
      (app) =>
        windowed(
          app.stream('in').selectKey(() => 'k'),
          windows.tumbling({ size: 10, idleClose }),
          { emit: 'close' },
        ).toStream(),
      'k[0,10]=x@5',
    ],
    'held for a time': [(app) => app.table('in').suppress({ for: 10, idleClose }).toStream(), 'a=x@5'],
    unmatched: [
      (app) => app.stream('in').leftJoin(app.stream('other'), pair, { name: 'j', within: 10, grace: 5, idleClose }),
      'a=x+_@5',
    ],
    waiting: [
      (app) => app.stream('in').leftJoin(app.table('other', { history: 50 }), pair, { grace: 10, idleClose }),
      'a=x+_@5',
    ],
  };

  describe.each([1, 3])('on %i partitions', (partitions) => {
    test.each(Object.keys(held))('a result that is %s comes out once the input is quiet, and once only', (name) => {
      const [build, result] = held[name];
      const driver = drive((app) => build(app).to('out'), { partitions });
      expect([driver.wait(1000), driver.send('in', 'a=x@5'), driver.wait(99)]).toEqual(['', '', '']);
      expect([driver.wait(1), driver.wait('1d')]).toEqual([result, '']);
    });
  });

  test('a record starts the wait again, and time moves on by no more than has passed', () => {
    const driver = drive((app) => final(windows.tumbling({ size: 250, idleClose }))(app).to('out'));
    driver.send('in', 'a=x@0');
    driver.wait(99);
    driver.send('in', 'a=y@0');
    expect([driver.wait(299), driver.wait(1)]).toEqual(['', 'a[0,250]=xy@0']);
  });

  test('a window that was closed stays closed, and a long silence closes no later ones', () => {
    const driver = drive((app) => final(windows.tumbling({ size: 10, idleClose }))(app).to('out'));
    driver.send('in', 'a=x@5');
    driver.wait('1d');
    driver.send('in', 'a=y@9 a=z@10');
    expect([driver.rows('all'), driver.store('all').late]).toEqual(['a[0,10]=x a[10,20]=z', 1]);
  });

  test('without it, nothing closes', () => {
    const driver = drive((app) => final(windows.tumbling({ size: 10 }))(app).to('out'));
    expect([driver.send('in', 'a=x@5'), driver.wait('1d')]).toEqual(['', '']);
  });
});

describe('timestamps', () => {
  const tumbling = windows.tumbling({ size: 10 });
  const hour = 3_600_000;
  const timed = {
    windows: (source) => windowed(source, tumbling),
    'windows after a repartition': (source) => windowed(source.selectKey(String), tumbling),
    'a stream join': (source, app) => app.stream('other').join(source, pair, { name: 'j', within: 1 }),
    'a grace period': (source, app) => source.join(app.table('other', { history: 5 }), pair, { grace: 1 }),
    'a versioned table': (source) => source.toTable({ name: 't', history: 5 }),
    expiry: (source) => source.groupByKey().count({ name: 't', expiry: { after: 5 } }),
    suppress: (source) => source.toTable({ name: 't' }).suppress({ for: 5 }),
    distinct: (source) => source.distinct({ name: 'd', within: 5 }),
    'a schedule': (source) =>
      source.process({ name: 'p', process() {}, schedules: [{ every: 5, by: 'event-time', run() {} }] }),
    'a window store': (source, app) =>
      source.process({ stores: { s: app.windowStore('s', { size: 1, retention: 1 }) }, process() {} }),
  };

  test.each(Object.keys(timed))('one over an hour ahead is kept from %s', (name) => {
    const driver = drive((app) => timed[name](app.stream('in'), app), { now: 0 });
    expect(driver.send('in', `a=x@${hour + 1} a=x@${hour}`)).toBe(`dead:INVALID_TIMESTAMP@${hour + 1}`);
  });

  test('it closes no window, and the limit moves with the wall clock', () => {
    const driver = drive((app) => windowed(app.stream('in', { maxFuture: 50 }), tumbling), { now: 0 });
    driver.send('in', 'a=x@1 a=y@51 a=z@2');
    driver.wait(1);
    driver.send('in', 'a=y@51');
    expect(driver.rows('all')).toBe('a[0,10]=xz a[50,60]=y');
  });

  test('where time does not matter, any is taken', () => {
    const driver = drive((app) => app.stream('in').groupByKey().count({ store: 'counts' }), { now: 0 });
    expect([driver.send('in', `a=x@${2 * hour}`), driver.rows('counts')]).toEqual(['', 'a=1']);
  });

  test.each([-1, 1.5, Number.NaN, '5', null, undefined, 2 ** 53, new Date(5)])(
    '%s follows the source’s policy',
    (time) => {
      const run = (onError) =>
        drive((app) => windowed(app.stream('in', { timestamp: () => time, onError }), tumbling)).send('in', 'a=x@3');
      expect(run('dead-letter')).toBe('dead:INVALID_TIMESTAMP@3');
      expect(() => run('stop')).toThrow(failing('INVALID_TIMESTAMP', /stopped at in:0:0/));
    },
  );

  test('the last one of all has windows that can be written', () => {
    const last = 253_402_300_799_999;
    const driver = drive((app) =>
      windowed(app.stream('in'), windows.sliding({ size: '36525d' }))
        .toStream()
        .to('out'),
    );
    expect(driver.send('in', `a=x@${last}`)).toBe(`a[${last - 36_525 * 24 * hour},${last}]=x@${last}`);
  });
});

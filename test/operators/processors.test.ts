import { codec, StillwellError } from 'stillwell';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MemoryRows } from '../../src/testing/memory-rows.ts';
import { drive, failing, skipping } from './transcript.ts';

const processing = (processor, options) => drive((app) => app.stream('in').process(processor(app)).to('out'), options);

/** Gives a way to run code inside a processor, on a record at some time. */
function inside(declare) {
  let next = null;
  const driver = processing((app) => ({
    stores: { store: declare(app) },
    process: (_v, _k, { stores }) => next(stores.store),
  }));
  const run = (code, timestamp = 0) => {
    let result = null;
    next = (store) => {
      result = code(store);
    };
    driver.pipe('in', { key: 'k', value: 0, timestamp });
    return result;
  };
  return { driver, run };
}

const values = (rows) => [...rows].map(({ value }) => value);

describe('forward', () => {
  test('what is left out is the record’s own', () => {
    const driver = processing(() => ({
      process(value, _key, { forward, record, streamTime }) {
        forward({ value: `${record.topic}/${record.offset}/${streamTime}` });
        forward({ key: null, value, timestamp: 99, headers: { extra: 'x' } });
        forward({ key: 'b', value: null });
      },
    }));
    driver.send('in', 'a=0@7');
    driver.pipe('in', { key: 'a', value: 1, timestamp: 5, headers: { h: '1' } });
    expect(driver.read().map(({ key, value, timestamp, headers }) => [key, value, timestamp, headers])).toEqual([
      ['a', 'in/1/7', 5, { h: '1' }],
      [null, 1, 99, { h: '1', extra: 'x' }],
      ['b', null, 5, { h: '1' }],
    ]);
  });

  test('new keys move before an aggregate, and processValues keeps the key', () => {
    const processor = { process: (value, _key, { forward }) => forward({ key: 'all', value }) };
    const driver = drive(
      (app) => {
        const source = app.stream('in');
        source.process(processor).groupByKey().count({ store: 'moved' });
        source.processValues(processor).groupByKey().count({ store: 'kept' });
      },
      { partitions: 3 },
    );
    driver.send('in', 'a=1 b=1 c=1');
    expect([driver.rows('moved'), driver.rows('kept')]).toEqual(['all=3', 'a=1 b=1 c=1']);
  });

  test.each([
    ['CALLBACK_FAILED', /must forward \{ key, value \}/, 'text'],
    ['CALLBACK_FAILED', /must forward \{ key, value \}/, { key: 'a' }],
    ['INVALID_DATA', /for topic out/, { value: () => {} }],
  ])('a wrong record stops the task with %s', (code, message, record) => {
    const driver = processing(() => ({ process: (_value, _key, { forward }) => forward(record) }));
    expect(() => driver.send('in', 'a=1')).toThrow(failing(code, message));
  });

  test.each([
    ['its own context', (_first, own) => own],
    ['a context kept from an earlier call', (first) => first],
  ])('catching what failed downstream of %s does not keep half of it', (_, choose) => {
    let first = null;
    const process = (value, _key, context) => {
      first ??= context;
      try {
        choose(first, context).forward({ value });
      } catch {}
    };
    const driver = drive((app) => {
      const forwarded = app.stream('in').processValues({ process });
      forwarded.groupByKey().count({ store: 'counts' });
      forwarded.foreach((value) => value.toFixed());
    }, skipping);
    expect([driver.send('in', 'a=1 a=x@5'), driver.rows('counts')]).toEqual(['dead:CALLBACK_FAILED@5', 'a=1']);
  });

  test('a processor that wraps errors can still forward to a new topic', () => {
    const process = (value, _key, { forward }) => {
      try {
        forward({ value });
      } catch (cause) {
        throw new Error('could not forward', { cause });
      }
    };
    const driver = drive((app) =>
      app
        .stream('in')
        .process({ process })
        .to((value) => value),
    );
    expect(driver.send('in', 'a=new')).toBe('new:a=new@0');
  });

  test('a record that failed does not move the stream time', () => {
    const process = (value, _key, { forward, streamTime }) => forward({ value: value.toFixed() + streamTime });
    expect(processing(() => ({ process }), skipping).send('in', 'a=x@9 a=1@2')).toBe('dead:CALLBACK_FAILED@9 a=12@2');
  });
});

describe('stores', () => {
  const keyValue = (app) => app.keyValueStore('s');

  test('a key-value store reads its own writes, committed or not, in order', () => {
    const { driver, run } = inside(keyValue);
    run((store) => ['b', 'ab', 'd'].map((key) => store.put(key, key)), 3);
    const found = run((store) => {
      store.put('a', 'a');
      store.delete('d');
      const scans = [{}, { prefix: 'a' }, { from: 'ab', to: 'b', reverse: true }];
      return [store.get('a'), store.get('d'), ...scans.map((bounds) => values(store.scan(bounds)))];
    });
    expect(found).toEqual(['a', undefined, ['a', 'ab', 'b'], ['a', 'ab'], ['b', 'ab']]);
    expect(driver.store('s').scan({ from: 'b' })).toEqual([{ key: 'b', value: 'b', timestamp: 3 }]);
  });

  test.each([false, true])(
    'a long scan sees each row once while rows are changed and deleted, reverse: %s',
    (reverse) => {
      const { driver, run } = inside((app) => app.keyValueStore('s', { key: codec.int32() }));
      const all = Array.from({ length: 1000 }, (_, n) => n - 500);
      run((store) => all.map((n) => store.put(n, n)));
      const seen = [];
      run((store) => {
        for (const { key } of store.scan({ reverse })) {
          seen.push(key);
          store.put(key, 'seen');
          store.delete(reverse ? key - 1 : key + 1);
        }
      });
      expect(seen).toEqual((reverse ? all.toReversed() : all).filter((_, at) => at % 2 === 0));
      expect(values(driver.store('s').scan())).toEqual(Array(500).fill('seen'));
    },
  );

  test('a window store has a key’s windows by start, until they expire', () => {
    const { driver, run } = inside((app) => app.windowStore('s', { size: 10, retention: 30 }));
    run(
      (store) =>
        [
          ['a', 0],
          ['a', 10],
          ['a', 20],
          ['ab', 10],
        ].map(([key, start]) => store.put(key, start, key + start)),
      25,
    );
    const found = run((store) => [
      store.get('a', 10),
      store.get('a', 11),
      values(store.windows('a', { since: 10, until: 20 })),
      values(store.windows('a', { reverse: true })),
      values(store.scan({ from: 'ab' })),
    ]);
    expect(found).toEqual(['a10', undefined, ['a10'], ['a20', 'a10', 'a0'], ['ab10']]);
    run((store) => store.put('b', 40, 'b40'), 40);
    expect(driver.rows('s')).toBe('a[20,30]=a20 b[40,50]=b40');
  });

  test('a window put far ahead expires no others', () => {
    const { driver, run } = inside((app) => app.windowStore('s', { size: 10, retention: 30 }));
    run((store) => [0, 1000].map((start) => store.put('a', start, 'x')), 20);
    expect(driver.rows('s')).toBe('a[0,10]=x a[1000,1010]=x');
  });

  test('a session store has sessions by start and end, until they expire', () => {
    const { driver, run } = inside((app) => app.sessionStore('s', { retention: 30 }));
    const sessions = [5, 9, 20].map((end) => ({ start: 0, end }));
    run((store) => sessions.map((window) => store.put('a', window, window.end)), 20);
    run((store) => store.delete('a', sessions[0]));
    expect(run((store) => [store.get('a', sessions[1]), ...values(store.windows('a'))])).toEqual([9, 9, 20]);
    run((store) => store.put('b', { start: 1, end: 39 }, 'x'), 39);
    expect(driver.rows('s')).toBe('a[0,20]=20 b[1,39]=x');
  });

  test.each([
    [keyValue, (store) => store.put(1, 'x')],
    [keyValue, (store) => store.get(null)],
    [(app) => app.windowStore('s', { size: 1, retention: 1 }), (store) => store.put('a', -1, 'x')],
    [(app) => app.sessionStore('s', { retention: 1 }), (store) => store.put('a', { start: 2, end: 1 }, 'x')],
  ])('a wrong key or window makes a dead letter, case %#', (declare, code) => {
    const { driver, run } = inside(declare);
    run(code);
    expect([driver.lines(), driver.rows('s')]).toEqual(['dead:INVALID_KEY@0', '']);
  });

  test('a store cannot be used once its call has returned', () => {
    const { run } = inside(keyValue);
    const [store, scan] = run((store) => {
      for (const key of 'ab') store.put(key, 1);
      const scan = store.scan();
      scan.next();
      return [store, scan];
    });
    for (const use of [() => store.put('a', 1), () => store.get('a'), () => scan.next()]) {
      expect(use).toThrow(/after it had returned/);
    }
  });

  test('a processor may catch a refused key, but not a failed disk', () => {
    const { driver, run } = inside(keyValue);
    const tryGet = (key) => (store) => {
      try {
        return store.get(key);
      } catch ({ code }) {
        return code;
      }
    };
    expect([run(tryGet(1)), driver.lines()]).toEqual(['INVALID_KEY', '']);
    const failure = new StillwellError('STORAGE_FAILED', 'the disk failed');
    const get = vi.spyOn(MemoryRows.prototype, 'get').mockImplementation(() => {
      throw failure;
    });
    onTestFinished(() => get.mockRestore());
    expect(() => run(tryGet('a'))).toThrow(failure);
  });

  test('processors share a store, on their keys’ partitions', () => {
    const driver = drive(
      (app) => {
        const stores = { prices: app.keyValueStore('prices') };
        app.stream('set').process({ stores, process: (value, key, { stores }) => stores.prices.put(key, value) });
        const process = (_value, key, { stores, forward }) => forward({ value: stores.prices.get(key) });
        app
          .stream('ask')
          .selectKey((value) => value)
          .processValues({ stores, process })
          .to('out');
      },
      { partitions: 5 },
    );
    driver.send('set', 'a=1 b=2 c=3');
    expect(driver.send('ask', 'k=a k=b k=c k=d')).toBe('a=1@0 b=2@0 c=3@0 d=_@0');
  });
});

describe('schedules', () => {
  const ticking = (by, key = 'tick') => ({ every: 10, by, run: (time, { forward }) => forward({ key, value: time }) });
  const scheduled = (schedules, options) => processing(() => ({ name: 'p', process() {}, schedules }), options);

  test('by event time, one runs at the first record and then once per period that has begun', () => {
    const driver = scheduled([ticking('event-time')]);
    expect(driver.wait('1d')).toBe('');
    expect(driver.send('in', 'a=1@3 a=1@9 a=1@10 a=1@2 a=1@45 a=1@49 a=1@50')).toBe(
      'tick=3@3 tick=10@10 tick=45@45 tick=50@50',
    );
  });

  test('by the wall clock, one runs on every partition with no input, and missed runs are not made up', () => {
    const driver = scheduled([ticking('wall-clock')], { partitions: 2, now: 103 });
    const twice = (time) => `tick=${time}@${time} tick=${time}@${time}`;
    expect([9, 1, 35, 4, 1].map(driver.wait)).toEqual(['', twice(113), twice(148), '', twice(153)]);
  });

  test('two alike both run', () => {
    expect(scheduled([ticking('wall-clock', 'a'), ticking('wall-clock', 'b')]).wait(10)).toBe('a=10@10 b=10@10');
  });

  test('a run that fails leaves nothing, and the next one runs', () => {
    const run = (time, { stores, forward }) => {
      stores.s.put(`t${time}`, 1);
      forward({ key: 'tick', value: time });
      if (time === 10) throw new Error('no');
    };
    const schedules = [{ every: 10, by: 'wall-clock', run }];
    const driver = processing((app) => ({ stores: { s: app.keyValueStore('s') }, process() {}, schedules }), skipping);
    expect([driver.wait(10), driver.wait(10), driver.rows('s')]).toEqual([
      'dead:CALLBACK_FAILED@10',
      'tick=20@20',
      't20=1',
    ]);
  });
});

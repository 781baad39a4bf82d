import { codec, windows } from 'stillwell';
import { describe, expect, test } from 'vitest';
import { concat, concatenated, drive, pair } from './transcript.ts';

const tumbling = windows.tumbling({ size: 10 });
const windowed = (app, topic, kind, options) =>
  app
    .stream(topic)
    .groupByKey()
    .windowedBy(kind)
    .reduce(concat, { store: topic, ...options });
const out = (build, options) => drive((app) => build(app).toStream().to('out'), options);

describe('cogroup', () => {
  const cogroup = (kind, options) =>
    out((app) =>
      app
        .stream('left')
        .groupByKey()
        .cogroup((all, value) => `${all}<${value}`)
        .cogroup(app.stream('right', { value: codec.int32() }).groupByKey(), (all, value) => `${all}>${value}`)
        .windowedBy(kind)
        .aggregate({ store: 'both', initial: () => '', ...options }),
    );

  test('streams share a window and its time, and each one’s late records reach the topic', () => {
    const driver = cogroup(tumbling, { late: 'late' });
    driver.send('left', 'a=x@1');
    expect(driver.send('right', 'a=1@2 a=2@10')).toBe('a[0,10]=<x>1@2 a[10,20]=>2@10');
    expect(driver.send('left', 'a=y@9')).toBe('late:a=y@9');
    driver.pipe('right', { key: 'a', value: 3, timestamp: 9 });
    expect(driver.read('late', { value: codec.int32() })).toMatchObject([{ value: 3 }]);
  });

  test('a record of one stream bridges the other’s sessions', () => {
    const driver = cogroup(windows.session({ gap: 5, grace: 20 }), { merge: concat });
    driver.send('left', 'a=x@0 a=y@10');
    expect(driver.send('right', 'a=1@5')).toBe('a[0,0]=_@0 a[10,10]=_@10 a[0,10]=<x<y>1@10');
  });

  test('a sliding window folds each kept record by its own stream’s adder', () => {
    const driver = cogroup(windows.sliding({ size: 5 }));
    driver.send('right', 'a=1@10');
    expect(driver.send('left', 'a=x@12')).toBe('a[7,12]=>1<x@12 a[11,16]=<x@12');
  });
});

describe('late records', () => {
  test.each([
    ['tumbling', windows.tumbling({ size: 10, grace: 2 }), 'a=x@21 a=y@10 a=x@22 a=z@19'],
    ['hopping', windows.hopping({ size: 10, advance: 5 }), 'a=x@25 a=y@20 a=z@19'],
    ['sliding', windows.sliding({ size: 5 }), 'a=x@25 a=y@20 a=z@19'],
    ['session', windows.session({ gap: 5 }), 'b=x@25 a=y@20 c=z@19'],
  ])('only one that no %s window takes is counted and sent on', (_, kind, records) => {
    const driver = drive((app) => windowed(app, 'in', kind, { late: 'late' }));
    expect(driver.send('in', records)).toMatch(/^late:.=z@19$/);
    expect(driver.store('in').late).toBe(1);
    expect(driver.rows('in')).not.toContain('z');
  });

  test('they keep their headers', () => {
    const driver = drive((app) => windowed(app, 'in', tumbling, { late: 'late' }));
    driver.pipe('in', { key: 'a', value: 1, timestamp: 10 }, { key: 'a', value: 1, headers: { trace: 't' } });
    expect(driver.read('late')).toMatchObject([{ headers: { trace: 't' } }]);
  });
});

describe('windowed tables', () => {
  test('a derived store has the same windows', () => {
    const driver = out((app) =>
      windowed(app, 'in', tumbling)
        .filter((all) => all.length < 2, { store: 'short' })
        .mapValues((all, { key, window }) => `${key}${window.start}${all}`, { store: 'named' }),
    );
    expect(driver.send('in', 'a=x@1 a=y@2 a=z@3 a=x@11')).toBe('a[0,10]=a0x@1 a[0,10]=_@2 a[10,20]=a10x@11');
    expect([driver.rows('short'), driver.rows('named')]).toEqual(['a[10,20]=x', 'a[10,20]=a10x']);
  });

  test('they join window by window', () => {
    const driver = out(
      (app) => windowed(app, 'left', tumbling).leftJoin(windowed(app, 'right', tumbling), pair, { store: 'both' }),
      { partitions: 3 },
    );
    driver.send('left', 'a=x@1 a=y@11');
    expect(driver.send('right', 'a=z@12 b=z@12')).toBe('a[10,20]=y+z@12');
    expect(driver.rows('both')).toBe('a[0,10]=x+_ a[10,20]=y+z');
  });

  test('a stream with windows for keys looks them up on their partition', () => {
    const driver = drive(
      (app) => {
        const asked = app.stream('ask').selectKey((key) => ({ key, window: { start: 0, end: 10 } }));
        asked.join(windowed(app, 'in', tumbling), pair).to('out');
      },
      { partitions: 5 },
    );
    driver.send('in', 'a=x b=y c=z');
    expect(driver.send('ask', 'k=a k=b k=c')).toBe('a[0,10]=a+x@0 b[0,10]=b+y@0 c[0,10]=c+z@0');
  });

  test.each([
    ['updates', (app, kind) => windowed(app, 'in', kind)],
    ['results on close', (app, kind) => windowed(app, 'in', kind, { emit: 'close' })],
    ['suppressed results', (app, kind) => windowed(app, 'in', kind).suppress()],
  ])('%s of merging sessions are regrouped with each record once', (_, build) => {
    const driver = drive((app) =>
      build(app, windows.session({ gap: 5, grace: 10 }))
        .groupBy((_all, { key }) => key)
        .aggregate({
          store: 'letters',
          initial: () => 0,
          add: (sum, all) => sum + all.length,
          subtract: (sum, all) => sum - all.length,
        }),
    );
    driver.send('in', 'a=x@0 a=x@0 a=x@10 a=x@5 a=x@7 a=x@30 b=x@100');
    expect(driver.store('letters').get('a')).toBe(6);
  });

  test('windows of windows are looked up on their key’s partition', () => {
    const window = { start: 0, end: 10 };
    const driver = drive(
      (app) => {
        const counts = windowed(app, 'in', tumbling).toStream().groupByKey().windowedBy(tumbling).count({ name: 'n' });
        const asked = app.stream('ask').selectKey((key) => ({ key: { key, window }, window }));
        asked
          .join(counts, pair)
          .selectKey(() => 'k')
          .to('out');
      },
      { partitions: 5 },
    );
    driver.send('in', 'a=x b=x c=x d=x');
    expect(driver.send('ask', 'k=a k=b k=c k=d')).toBe('k=a+1@0 k=b+1@0 k=c+1@0 k=d+1@0');
  });

  test('final results feed wider windows', () => {
    const driver = out((app) =>
      windowed(app, 'in', tumbling, { emit: 'close' })
        .toStream()
        .groupBy((_all, { key }) => key)
        .windowedBy(windows.tumbling({ size: 20 }))
        .aggregate({ name: 'wide', emit: 'close', ...concatenated }),
    );
    expect(driver.send('in', 'a=x@1 a=y@11 a=z@21 a=z@31')).toBe('a[0,20]=xy@11');
  });
});

describe('suppress', () => {
  test('a final result passes filters and mappers first, and keeps its last headers', () => {
    const driver = out((app) =>
      windowed(app, 'in', tumbling)
        .filter((all) => all.length < 3)
        .mapValues((all) => all.toUpperCase())
        .suppress(),
    );
    expect(driver.send('in', 'a=x@1 b=x@1 b=y@2 b=z@3')).toBe('');
    driver.pipe(
      'in',
      { key: 'a', value: 'y', timestamp: 4, headers: { h: '1' } },
      { key: 'c', value: 'x', timestamp: 10 },
    );
    expect(driver.read()).toMatchObject([{ key: { key: 'a' }, value: 'XY', timestamp: 4, headers: { h: '1' } }]);
  });

  test('a joined window is final once both of its sides have closed', () => {
    const lenient = windows.tumbling({ size: 10, grace: 5 });
    const driver = out((app) =>
      windowed(app, 'left', tumbling)
        .join(windowed(app, 'right', lenient), pair)
        .suppress(),
    );
    driver.send('right', 'a=x@1');
    expect(driver.send('left', 'a=l@1 b=l@30')).toBe('');
    expect(driver.send('right', 'b=x@14 a=y@2')).toBe('');
    expect(driver.send('right', 'b=x@15')).toBe('a[0,10]=l+xy@2');
  });

  test('for a time, it emits a key’s latest update that long after its first', () => {
    const driver = out((app) => app.table('in').suppress({ for: 10 }));
    expect(driver.send('in', 'a=1@0 b=1@5 a=2@9')).toBe('');
    expect(driver.send('in', 'c=1@10')).toBe('a=2@9');
    expect(driver.send('in', 'a=3@11 b=_@14 c=2@20')).toBe('b=_@14 c=2@20');
  });

  test('what is held back is hidden from lookups and from groups', () => {
    const driver = drive((app) => {
      const held = app.table('in').suppress({ for: 10 });
      app.stream('ask').leftJoin(held, pair).to('out');
      held.groupBy((value) => value).count({ store: 'counts' });
    });
    driver.send('in', 'a=x@0 b=x@10 a=y@11 a=z@12');
    expect([driver.send('ask', 'a=q b=q'), driver.rows('counts')]).toEqual(['a=q+x@0 b=q+_@0', 'x=1']);
    driver.send('in', 'c=x@21');
    expect([driver.send('ask', 'a=q b=q'), driver.rows('counts')]).toEqual(['a=q+z@0 b=q+x@0', 'x=1 z=1']);
  });
});

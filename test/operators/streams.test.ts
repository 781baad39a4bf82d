import { codec, topology } from 'stillwell';
import { testDriver } from 'stillwell/testing';
import { describe, expect, test } from 'vitest';
import { drive, failing, skipping } from './transcript.ts';

const place = (_value, _key, { topic, partition }) => `${topic}/${partition}`;

test('peek passes on, foreach ends a chain, and filterNot drops what it accepts', () => {
  const seen = [];
  const driver = drive((app) => {
    const odd = app
      .stream('in')
      .peek((n, key) => seen.push(key + n))
      .filterNot((n) => n % 2 === 0);
    odd.foreach((n) => seen.push(n));
    odd.to('out');
  });
  expect(driver.send('in', 'a=1 b=2')).toBe('a=1@0');
  expect(seen).toEqual(['a1', 1, 'b2']);
});

test('several topics are one stream, whose records know their own place', () => {
  const driver = drive((app) => {
    const source = app.stream(['one', 'two']);
    source.mapValues((_value, _key, { topic, offset }) => `${topic}/${offset}`).to('out');
    source.groupByKey().count({ store: 'counts' });
  });
  expect([driver.send('one', 'a=x a=x'), driver.send('two', 'a=x')]).toEqual(['a=one/0@0 a=one/1@0', 'a=two/0@0']);
  expect(driver.rows('counts')).toBe('a=3');
});

test('a stream merged with itself has each record twice', () => {
  const driver = drive((app) => {
    const source = app.stream('in');
    source.merge(source).to('out');
  });
  expect(driver.send('in', 'a=1')).toBe('a=1@0 a=1@0');
});

test('merged streams whose keys hash differently still meet', () => {
  const driver = drive(
    (app) =>
      app
        .stream('one')
        .merge(app.stream('two', { key: codec.json() }))
        .groupByKey()
        .count({ store: 'counts' }),
    { partitions: 5 },
  );
  for (const topic of ['one', 'two']) driver.send(topic, 'a=1 b=1 c=1');
  expect(driver.rows('counts')).toBe('a=2 b=2 c=2');
});

test('a codec that is known or given comes before the default', () => {
  const app = topology('app', { key: codec.string(), value: codec.string() });
  const source = app.stream('in', { value: codec.int32() });
  source.to('known');
  source.to('given', { value: codec.json() });
  source.mapValues((n) => `#${n}`).to('default');
  const driver = testDriver(app);
  driver.pipe('in', { key: 'a', value: 7 });
  expect(driver.read(undefined, { value: codec.string() }).map(({ value }) => value)).toEqual([
    '\0\0\0\x07',
    '7',
    '#7',
  ]);
});

describe('headers', () => {
  const record = { key: 'a', value: 1, headers: { trace: 't', secret: 's' } };
  const headersOf = (driver) => {
    driver.pipe('in', record);
    return Object.fromEntries(driver.read().map(({ topic, headers }) => [topic, headers]));
  };

  test('a change holds for its own branch alone', () => {
    const driver = drive((app) => {
      const source = app.stream('in');
      const changes = (_value, _key, record) => ({
        trace: `${record.header('trace')}2`,
        secret: null,
        raw: Buffer.from('r'),
      });
      source.setHeaders(changes).to('changed');
      source.to('plain');
    });
    expect(headersOf(driver)).toEqual({ changed: { trace: 't2', raw: 'r' }, plain: record.headers });
  });

  test('they pass a split, repartitions and an aggregate', () => {
    const driver = drive(
      (app) => {
        const { traced } = app.stream('in').split({ traced: (_value, _key, record) => record.header('trace') === 't' });
        const moved = traced.setHeaders(() => ({ hop: '1' })).repartition({ name: 'moved' });
        moved.groupBy(String).count({ name: 'counts' }).toStream().to('out');
      },
      { partitions: 3 },
    );
    expect(headersOf(driver)).toEqual({ out: { ...record.headers, hop: '1' } });
  });

  test('a record that a producer put on another partition keeps its headers and its place', () => {
    const driver = drive(
      (app) => {
        const source = app.stream('in');
        source.groupByKey().count({ store: 'counts' });
        source.mapValues(place).to('out');
      },
      { partitions: 2 },
    );
    driver.pipe('in', { ...record, partition: 0 }, { ...record, partition: 1 });
    expect(driver.read().map(({ value, headers }) => [value, headers])).toEqual([
      ['in/0', record.headers],
      ['in/1', record.headers],
    ]);
    expect(driver.rows('counts')).toBe('a=2');
  });

  test.each([[undefined], [[]], [{ n: 1 }]])('%j is refused as a change', (changes) => {
    const driver = drive((app) => app.stream('in').setHeaders(() => changes));
    expect(() => driver.pipe('in', record)).toThrow(failing('INVALID_DATA', /header.* must be/));
  });
});

describe('repartition', () => {
  const moved = (options) => (app) =>
    app
      .stream('in')
      .selectKey((value) => value)
      .repartition(options);

  test('with a name it moves records there and then, those without a key too', () => {
    const driver = drive((app) => moved({ name: 'moved' })(app).mapValues(place).to('out'), { partitions: 3 });
    expect(driver.send('in', 'x=a y=a')).toBe('a=app-moved-repartition/1@0 a=app-moved-repartition/1@0');
    expect(driver.send('in', 'a=_')).toBe('_=app-moved-repartition/1@0');
  });

  test('without one, each stateful operator after it moves them', () => {
    const driver = drive(
      (app) => {
        const stream = moved()(app);
        stream.groupByKey().count({ store: 'counts' });
        stream.toTable({ store: 'rows' });
      },
      { partitions: 3 },
    );
    driver.send('in', 'v=a w=a x=a y=b z=_');
    expect([driver.rows('counts'), driver.rows('rows')]).toEqual(['a=3 b=1', 'a=a b=b']);
  });
});

describe('to', () => {
  test('a topic is chosen by record', () => {
    const driver = drive((app) => app.stream('in').to((value, key, { topic }) => `${topic}-${key}-${value}`));
    expect(driver.send('in', 'a=1 b=2 a=1')).toBe('in-a-1:a=1@0 in-b-2:b=2@0 in-a-1:a=1@0');
  });

  test('a new topic midway through a record repeats none of it', () => {
    const driver = drive((app) => {
      const counts = app.stream('in').groupByKey().count({ name: 'counts' }).toStream();
      counts.flatMapValues((n) => [n, n + 10]).to((n) => `t${n}`);
    });
    expect(driver.send('in', 'a=x')).toBe('t1:a=1@0 t11:a=11@0');
  });

  test.each(['a b', '', 7, null, 'app-checkpoints'])('%j is refused as a topic', (topic) => {
    const driver = drive((app) => app.stream('in').to(() => topic));
    expect(() => driver.send('in', 'a=1')).toThrow(failing('CALLBACK_FAILED', /to\(\) chose .*; return the name/));
  });

  test('the topics that may be chosen are bounded', () => {
    const driver = drive((app) => app.stream('in').to((n) => `t${n}`), skipping);
    for (let n = 0; n < 1000; n++) driver.send('in', `a=${n}`);
    expect(driver.send('in', 'a=1000 a=0')).toBe('dead:CALLBACK_FAILED@0 t0:a=0@0');
  });

  const partitioned = (partition) => drive((app) => app.stream('in').to('out', { partition }), { partitions: 3 });

  test('a partitioner picks a partition, or leaves it to the key', () => {
    const driver = partitioned((value, _key, partitions) => (value ? partitions - value : undefined));
    driver.pipe('in', ...[1, 3, 0].map((value) => ({ key: 'a', value })));
    expect(driver.read().map(({ partition }) => partition)).toEqual([2, 0, 1]);
  });

  test.each([3, -1, 0.5, '1', Number.NaN])('%j is refused as a partition', (partition) => {
    expect(() => partitioned(() => partition).send('in', 'a=1')).toThrow(failing('CALLBACK_FAILED', /one from 0 to 2/));
  });
});

describe('distinct', () => {
  const distinct = (options, settings) =>
    drive(
      (app) =>
        app
          .stream('in')
          .distinct({ name: 'seen', within: 10, ...options })
          .to('out'),
      settings,
    );

  test('a key is remembered from its first record, and a repeat does not prolong that', () => {
    expect(distinct().send('in', 'a=1@0 b=1@1 a=2@5 a=3@10 a=4@11 a=5@3')).toBe('a=1@0 b=1@1 a=4@11');
  });

  test('an id counts within its key, and a record with none passes', () => {
    const driver = distinct({ id: (value) => value }, { partitions: 3 });
    expect(driver.send('in', 'a=1 a=2 b=1 a=1 a=_ a=_')).toBe('a=1@0 a=2@0 b=1@0 a=_@0 a=_@0');
  });

  test('no key is not the empty key', () => {
    expect(distinct().send('in', '_=1 _=1 =1 =1')).toBe('_=1@0 _=1@0 =1@0');
    expect(distinct({ id: (value) => value }).send('in', '_=1 _=1 =1 =1')).toBe('_=1@0 =1@0');
  });

  test('a late record is remembered from the stream’s time', () => {
    expect(distinct().send('in', 'b=1@100 a=1@0 a=1@0')).toBe('b=1@100 a=1@0');
  });

  test('an id that is an object is refused', () => {
    expect(() => distinct({ id: () => ({}) }).send('in', 'a=1')).toThrow(
      failing('CALLBACK_FAILED', /text or a number/),
    );
  });
});

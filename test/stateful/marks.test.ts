import { codec, topology, windows } from 'stillwell';
import { testDriver } from 'stillwell/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { markOf } from '../../src/engine/time/mark.ts';
import { RecordReader } from '../../src/log/records/record-reader.ts';
import { Simulation } from '../../src/testing/simulation.ts';

const counts = (stream, emit) =>
  stream
    .groupByKey()
    .windowedBy(windows.tumbling({ size: 100 }))
    .count({ name: 'first', emit });
const left = (value) => value;

/** Each gets records at 130, 150 and 170. */
const cases = [
  ['a filter that drops everything', 170, (stream) => stream.filter(() => false)],
  ['a processor that forwards nothing', 170, (stream) => stream.processValues({ process() {} })],
  [
    'a processor that sets timestamps back',
    165,
    (stream) =>
      stream.processValues({
        process: (value, _, { record, forward }) => forward({ value, timestamp: record.timestamp - 5 }),
      }),
  ],
  ['windows that emit each update', 170, (stream) => counts(stream, 'update').toStream()],
  ['windows that emit on close', 100, (stream) => counts(stream, 'close').toStream()],
  ['suppressed windows', 100, (stream) => counts(stream, 'update').suppress().toStream()],
  [
    'a table suppressed for a while',
    130,
    (stream) => stream.toTable({ name: 'first' }).suppress({ for: 50 }).toStream(),
  ],
  ['a left join', 150, (stream, app) => stream.leftJoin(app.stream('other'), left, { name: 'first', within: 30 })],
  [
    'a join with grace',
    150,
    (stream, app) => stream.leftJoin(app.table('other', { history: 30 }), left, { grace: 30 }),
  ],
];

test.each(cases)('behind %s, a mark has the oldest time that may still come: %i', (_, time, build) => {
  const app = topology('app', { key: codec.string(), value: codec.json() });
  build(app.stream('in'), app)
    .groupBy(() => 'all')
    .windowedBy(windows.tumbling({ size: 10 }))
    .count({ name: 'second' });
  const append = vi.spyOn(Simulation.prototype, 'append');
  onTestFinished(() => append.mockRestore());
  testDriver(app, { partitions: 2 }).pipe(
    'in',
    ...[130, 150, 170].map((timestamp) => ({ key: 'a', value: 1, timestamp })),
  );
  const written = append.mock.calls.filter(([{ topic }]) => topic === 'app-second-repartition');
  const marks = written.flatMap(([{ batches }]) =>
    [...new RecordReader(batches, 0)].flatMap((record) => markOf(record) ?? []),
  );
  expect(marks.at(-1).time).toBe(time);
});

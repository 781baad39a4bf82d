import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BatchWriter } from '../../src/log/records/batch-writer.ts';
import { RecordReader } from '../../src/log/records/record-reader.ts';
import { bytesOf } from '../../src/model/payload.ts';
import { timestampMax } from '../../src/model/timestamp.ts';

const seeded = { seed: 4, numRuns: 200 };
const topic = { name: 'orders', batchBytesMax: 600 };
const text = fc.string({ unit: 'binary', maxLength: 8 });
const payload = fc.option(fc.oneof(text, fc.uint8Array({ maxLength: 150, size: 'max' })));
const record = fc.record({
  key: payload,
  value: payload,
  timestamp: fc.integer({ min: 0, max: timestampMax }),
  headers: fc.array(fc.record({ key: text, value: fc.option(fc.uint8Array({ maxLength: 8 })) }), { maxLength: 2 }),
});
const records = fc.array(record, { maxLength: 30, size: 'max' });

const plain = ({ key, value, timestamp, headers }) => ({
  key: key === null ? null : bytesOf(key),
  value: value === null ? null : bytesOf(value),
  timestamp,
  headers,
});
const readAll = (batches) => [...new RecordReader(batches, 0)].map(plain);
function appendAll(writer, some) {
  for (const it of some) writer.append(it.key, it.value, it.timestamp, it.headers);
  return writer;
}

test('records come back from batches that the topic takes', () => {
  const property = fc.property(records, (given) => {
    const batches = appendAll(new BatchWriter(topic), given).take();
    expect(readAll(batches)).toEqual(given.map(plain));
    expect(batches.filter(({ length }) => length > topic.batchBytesMax)).toEqual([]);
  });
  fc.assert(property, seeded);
});

test('truncating leaves no trace, even across cuts', () => {
  const property = fc.property(records, records, records, (before, undone, after) => {
    const writer = appendAll(new BatchWriter(topic), before);
    const mark = writer.mark();
    appendAll(writer, undone).truncate(mark);
    appendAll(writer, after);
    const straight = appendAll(new BatchWriter(topic), [...before, ...after]);
    expect(writer.bytes).toBe(straight.bytes);
    expect(Buffer.concat(writer.take()).equals(Buffer.concat(straight.take()))).toBe(true);
  });
  fc.assert(property, seeded);
});

test('the largest record fills a batch exactly, and one byte more writes nothing', () => {
  const writer = new BatchWriter(topic);
  writer.append(null, 'a', 1, []);
  expect(() => writer.append(null, 'x'.repeat(531), 1, [])).toThrow(
    expect.objectContaining({ code: 'RECORD_TOO_LARGE' }),
  );
  writer.append(null, 'x'.repeat(530), 1, []);
  expect(writer.take().map(({ length }) => length)).toEqual([69, 600]);
});

test('reading starts at the offset asked for', () => {
  const writer = new BatchWriter(topic);
  for (const value of 'abc') writer.append(null, value, 1, []);
  expect([...new RecordReader(writer.take(), 1)].map(({ offset }) => offset)).toEqual([1, 2]);
});

test('damaged bytes give records or CORRUPT_BATCH, and nothing else', () => {
  let refused = 0;
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.property(fc.array(record, { minLength: 1 }), damage, fc.nat(2000), (given, edits, length) => {
    const [batch] = appendAll(new BatchWriter(topic), given).take();
    for (const [at, byte] of edits) batch[at % batch.length] = byte;
    try {
      readAll([batch.subarray(0, length)]);
    } catch (error) {
      expect(error.code).toBe('CORRUPT_BATCH');
      refused++;
    }
  });
  fc.assert(property, { ...seeded, numRuns: 2000 });
  expect(refused).toBeGreaterThan(100);
});

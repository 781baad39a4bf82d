import { gzipSync } from 'node:zlib';
import { compress as zstd } from '@mongodb-js/zstd';
import fc from 'fast-check';
import { compressFrameSync as lz4 } from 'lz4-napi';
import { compressSync as snappy } from 'snappy';
import { describe, expect, test } from 'vitest';
import { committedBatches } from '../../../src/log/kafka/committed-batches.ts';
import { decompressBatch } from '../../../src/log/kafka/decompress.ts';
import { BatchWriter } from '../../../src/log/records/batch-writer.ts';
import { RecordReader } from '../../../src/log/records/record-reader.ts';
import { limits } from '../../../src/model/limits.ts';
import { decodeBatch, encodeBatch, encodeRecord, headerBytes, repaired, shown, varint } from './format.ts';

/** For a longer search: `STILLWELL_TEST_FUZZ=50 npx vitest run test/kafka/fuzz` runs 50 times as many cases. */
const scale = Number(process.env.STILLWELL_TEST_FUZZ ?? 1);
const holds = (runs, ...args) => fc.assert(fc.asyncProperty(...args), { seed: 12, numRuns: runs * scale });

const int32 = (value) => Buffer.from(Int32Array.of(value).buffer).reverse();
const xerial = (blocks) =>
  Buffer.concat([
    Buffer.from('\x82SNAPPY\0\0\0\0\x01\0\0\0\x01', 'latin1'),
    ...blocks.flatMap((it) => [int32(it.length), it]),
  ]);
const codecs = [
  { name: 'no compression', codec: 0, compress: (data) => data },
  { name: 'gzip', codec: 1, compress: gzipSync },
  { name: 'snappy', codec: 2, compress: snappy },
  {
    name: "Java's snappy",
    codec: 2,
    compress: (data) => xerial([snappy(data.subarray(0, 5)), snappy(data.subarray(5))]),
  },
  { name: 'lz4', codec: 3, compress: lz4 },
  { name: 'zstd', codec: 4, compress: zstd },
];

const from = 1000;
const bytes = fc
  .tuple(fc.uint8Array({ maxLength: 6 }), fc.nat(8))
  .map(([part, times]) => Buffer.concat(Array(times).fill(part)));
const header = fc.record({ key: bytes, value: fc.option(bytes) });
/** A producer may give any time, such as one in nanoseconds. */
const timestamp = fc.oneof(fc.bigInt(-1n, 2n ** 41n), fc.bigInt(0n, 2n ** 63n - 1n));
const record = fc.record({
  timestamp,
  gap: fc.nat(2),
  key: fc.option(bytes),
  value: fc.option(bytes),
  headers: fc.array(header, { maxLength: 2 }),
});
const records = fc.array(record, { minLength: 1, maxLength: 4 });
const extreme = fc
  .constantFrom(0, 1, 2, 7, 15, 31, 32, 53, 62, 63)
  .chain((bits) => fc.constantFrom(2n ** BigInt(bits) - 1n, -(2n ** BigInt(bits))));
const edit = fc.oneof(
  fc.tuple(fc.nat(), fc.nat(7)).map(([at, bit]) => ({ at, bit })),
  fc.record({ at: fc.nat(), cut: fc.nat(4), put: fc.uint8Array({ maxLength: 4 }) }),
  fc.record({ at: fc.nat(), cut: fc.constant(4), put: extreme.map((it) => int32(Number(it))) }),
  fc.record({ at: fc.nat(), cut: fc.constant(Infinity), put: fc.constant([]) }),
);
const edits = fc.array(edit, { minLength: 1, maxLength: 3 });

function damaged(intact, changes) {
  return changes.reduce((data, { at: anywhere, bit, cut = 1, put }) => {
    const at = anywhere % (data.length || 1);
    return Buffer.concat([data.subarray(0, at), Buffer.from(put ?? [data[at] ^ (1 << bit)]), data.subarray(at + cut)]);
  }, intact);
}

/** Gaps are what compaction leaves. */
function plainBatch(given, baseOffset = from, number = varint) {
  const baseTimestamp = given[0].timestamp;
  let offsetDelta = -1;
  const encoded = given.map((it) => {
    offsetDelta += 1 + it.gap;
    return encodeRecord(
      { ...it, offsetDelta, timestampDelta: BigInt.asIntN(64, it.timestamp - baseTimestamp) },
      number,
    );
  });
  return encodeBatch(
    { baseOffset, baseTimestamp, lastOffsetDelta: offsetDelta, count: given.length },
    Buffer.concat(encoded),
  );
}

async function compressed(batch, { codec, compress }, changes = []) {
  const data = damaged(await compress(batch.subarray(headerBytes)), changes);
  return repaired(Buffer.concat([batch.subarray(0, headerBytes), data]).fill(codec, 22, 23));
}

/** What a task gets: `{ records }`, or `{ refusal }`. Any other error fails the test. */
async function read(bytes) {
  const answer = { code: 0, stableEnd: 2 ** 40, aborted: [], bytes };
  const place = { topic: 't', partition: 0, offset: from };
  const { batches, nextOffset, refusal } = await committedBatches(place, answer, 2 ** 20).catch((error) => {
    if (error.code !== 'CORRUPT_BATCH') throw error;
    return { refusal: error.message };
  });
  if (refusal !== undefined) return { refusal };
  // Or its reader would fetch the same bytes for ever.
  if (bytes.length > 0) expect(nextOffset).toBeGreaterThan(from);
  // What the fetch has let through must not fail later, in the midst of processing.
  return { records: [...new RecordReader(batches, 0)].map(shown) };
}

/** As the embedded log reads, with no check before. */
function readDirectly(batch) {
  try {
    return [...new RecordReader([batch], 0)].map(shown);
  } catch (error) {
    if (error.code !== 'CORRUPT_BATCH') throw error;
    return undefined;
  }
}

describe.each(codecs)('with $name', (codec) => {
  test('an intact batch gives its records', () =>
    holds(60, records, async (given) => {
      const batch = plainBatch(given);
      const expected = decodeBatch(batch);
      expect(expected.map((it) => it.timestamp)).toEqual(given.map((it) => Number(it.timestamp)));
      expect((await read(await compressed(batch, codec))).records).toEqual(expected);
    }));

  test('damaged data under a right checksum gives what the format says, or an error', async () => {
    const outcomes = new Set();
    await holds(400, records, edits, async (given, changes) => {
      const batch = await compressed(plainBatch(given), codec, changes);
      const plain = codec.codec === 0 ? batch : await decompressBatch(batch).catch(() => undefined);
      const { records } = await read(batch);
      expect(records).toEqual(plain && decodeBatch(plain));
      outcomes.add(records === undefined);
    });
    expect(outcomes.size).toBe(2);
  });
});

test('damage to an answer gives the records before it, or an error', () =>
  holds(600, records, records, edits, async (first, second, changes) => {
    const batches = [plainBatch(first), plainBatch(second, from + 100)];
    const { records = [] } = await read(damaged(Buffer.concat(batches), changes));
    // No checksum covers a batch's first offset, so only its order can be held to.
    const content = (some) => some.map(({ offset: _, ...rest }) => rest);
    expect(content(records)).toEqual(content(batches.flatMap(decodeBatch)).slice(0, records.length));
    expect(
      records.filter((it, at) => !Number.isSafeInteger(it.offset) || it.offset <= records[at - 1]?.offset),
    ).toEqual([]);
  }));

test('a huge or negative number in a record gives what the format says, or an error', () =>
  holds(800, records, fc.nat(16), extreme, async (given, place, lie) => {
    let seen = 0;
    const batch = plainBatch(given, from, (value) => varint(seen++ === place ? lie : value));
    const expected = decodeBatch(batch);
    expect([(await read(batch)).records, readDirectly(batch)]).toEqual([expected, expected]);
  }));

test("so does one in a batch's header", () =>
  holds(400, records, fc.constantFrom(0, 4, 23, 27, 31, 57), extreme, async (given, at, lie) => {
    const batch = repaired(damaged(plainBatch(given), [{ at, cut: 4, put: int32(Number(lie)) }]));
    const isBehind = batch.readBigInt64BE(0) + BigInt(batch.readInt32BE(23)) < from;
    expect((await read(batch)).records).toEqual(isBehind ? undefined : decodeBatch(batch));
  }));

describe('a bomb is refused before it is unpacked:', () => {
  const times = (count, part) => Buffer.alloc(count * part.length, part);
  const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
  const MiB = Buffer.alloc(2 ** 20);
  const tooLarge = `limit of ${limits.decompressedBatchBytesMax} bytes`;
  // Each of the first four would be more than a Buffer can hold on Node.js 20.
  test.each([
    ['gzip members', 1, () => times(5000, gzipSync(MiB)), tooLarge],
    ['lz4 frames', 3, () => times(5000, lz4(MiB)), tooLarge],
    ['zstd frames', 4, async () => times(5000, await zstd(MiB)), tooLarge],
    [
      'zstd runs',
      4,
      () => Buffer.concat([hex('28b52ffd 00 38'), times(2 ** 16, hex('020010 00')), hex('030010 00')]),
      tooLarge,
    ],
    ['snappy blocks', 2, () => xerial(Array(130).fill(snappy(MiB))), tooLarge],
    ['snappy that claims 100 MiB', 2, () => hex('80808032 00 00'), 'snappy block'],
    ['zstd that claims a terabyte', 4, () => hex('28b52ffd e0 0000000000010000 0b0000 00'), 'cannot be read'],
  ])('%s', async (_, codec, make, reason) => {
    expect((await read(encodeBatch({ baseOffset: from, codec }, await make()))).refusal).toContain(reason);
  });

  test('empty headers, which take 2 bytes each until they are objects', async () => {
    const withHeaders = (count) => {
      const body = Buffer.concat([hex('00 00 00 01 01'), varint(count), times(count, hex('00 01'))]);
      return read(encodeBatch({ baseOffset: from }, Buffer.concat([varint(body.length), body])));
    };
    expect((await withHeaders(limits.headersPerRecordMax)).records[0].headers).toHaveLength(limits.headersPerRecordMax);
    const tooMany = Array(limits.headersPerRecordMax + 1).fill({ key: '', value: null });
    const writer = new BatchWriter({ name: 't', batchBytesMax: 2 ** 20 });
    expect(() => writer.append(null, null, 0, tooMany)).toThrow(expect.objectContaining({ code: 'RECORD_TOO_LARGE' }));
    expect((await withHeaders(tooMany.length)).refusal).toContain(`${limits.headersPerRecordMax} headers`);
  });
});

import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { partitionFor } from '../../src/model/partitioner.ts';

// From BuiltInPartitioner.partitionForKey of Kafka's Java client, with 1,000,003 partitions.
const keys = ['', 'a', 'ab', 'abc', 'abcd', 'ORD', 'customer-12345', 'é€😀'];
const partitions = [645856, 100772, 154486, 468670, 831631, 647061, 404130, 659340];

test("keys go where Java's producer sends them, as text or as bytes", () => {
  expect(keys.map((key) => partitionFor(key, 1_000_003))).toEqual(partitions);
  expect(keys.map((key) => partitionFor(Buffer.from(key), 1_000_003))).toEqual(partitions);
});

test('a long text key is hashed whole', () => {
  const key = '€'.repeat(1000);
  expect(partitionFor(key, 1_000_003)).toBe(partitionFor(Buffer.from(key), 1_000_003));
});

test("crc32 is zlib's, and fnv1a gives the published hashes, made positive as Sarama does", () => {
  const count = 2 ** 32;
  expect(keys.map((key) => partitionFor(key, count, 'crc32'))).toEqual(keys.map((key) => crc32(key)));
  expect(['', 'a', 'foobar'].map((key) => partitionFor(key, count, 'fnv1a'))).toEqual(
    [0x811c9dc5, 0xe40c292c, 0xbf9cf968].map((hash) => count - hash),
  );
});

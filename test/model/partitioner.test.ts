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

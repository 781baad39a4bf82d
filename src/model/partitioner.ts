import type { Codec } from './codec.ts';
import type { Payload } from './payload.ts';

/** How a producer hashes keys: Java's client and kafkajs, librdkafka by default, and Sarama. */
export const partitioners = ['murmur2', 'crc32', 'fnv1a'] as const;
export type Partitioner = (typeof partitioners)[number];

const encoder = new TextEncoder();
let scratch = new Uint8Array(256);

/** The partition that such a producer picks for a key. */
export function partitionFor(key: Payload, partitions: number, partitioner: Partitioner = 'murmur2'): number {
  const hash = hashes[partitioner];
  if (typeof key !== 'string') return hash(key, key.length) % partitions;
  if (scratch.length < key.length * 3) scratch = new Uint8Array(key.length * 3);
  return hash(scratch, encoder.encodeInto(key, scratch).written) % partitions;
}

/** A store or a topic, as far as placing its keys goes. */
export interface Homes<K> {
  readonly key: Codec<K>;
  readonly partitioner?: Partitioner | undefined;
}

/** A key's home. Pass `encoded` if it is at hand, in the codec's one spelling. */
export function homeOf<K>(
  { key: codec, partitioner }: Homes<K>,
  key: K,
  partitions: number,
  encoded?: Payload,
): number {
  return partitionFor(codec.partitionKey?.(key) ?? encoded ?? codec.encodeKey(key), partitions, partitioner);
}

/** Each is made positive in the way of its own clients. */
const hashes: Readonly<Record<Partitioner, (bytes: Uint8Array, length: number) => number>> = {
  murmur2: (bytes, length) => murmur2(bytes, length) & 0x7fffffff,
  crc32: (bytes, length) => crc32(bytes, length) >>> 0,
  fnv1a: (bytes, length) => Math.abs(fnv1a(bytes, length)),
};

function murmur2(bytes: Uint8Array, length: number): number {
  const m = 0x5bd1e995;
  let hash = 0x9747b28c ^ length;
  let word = 0;
  for (let at = 0; at < length; at++) {
    word |= (bytes[at] as number) << ((at & 3) * 8);
    if ((at & 3) !== 3) continue;
    word = Math.imul(word, m);
    hash = Math.imul(hash, m) ^ Math.imul(word ^ (word >>> 24), m);
    word = 0;
  }
  if (length & 3) hash = Math.imul(hash ^ word, m);
  hash = Math.imul(hash ^ (hash >>> 13), m);
  return hash ^ (hash >>> 15);
}

/** Browsers have no CRC-32, and the client places keys too. */
function crc32(bytes: Uint8Array, length: number): number {
  let crc = -1;
  for (let at = 0; at < length; at++) {
    crc ^= bytes[at] as number;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}

function fnv1a(bytes: Uint8Array, length: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < length; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return hash;
}

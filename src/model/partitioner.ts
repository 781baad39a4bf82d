import type { Codec } from './codec.ts';
import type { Payload } from './payload.ts';

const encoder = new TextEncoder();
let scratch = new Uint8Array(256);

/** The partition that Kafka's Java producer picks for a key. */
export function partitionFor(key: Payload, partitions: number): number {
  if (typeof key !== 'string') return (murmur2(key, key.length) & 0x7fffffff) % partitions;
  if (scratch.length < key.length * 3) scratch = new Uint8Array(key.length * 3);
  return (murmur2(scratch, encoder.encodeInto(key, scratch).written) & 0x7fffffff) % partitions;
}

/** A key's home. Pass `encoded` if it is at hand, in the codec's one spelling. */
export function homeOf<K>(codec: Codec<K>, key: K, partitions: number, encoded?: Payload): number {
  return partitionFor(codec.partitionKey?.(key) ?? encoded ?? codec.encodeKey(key), partitions);
}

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

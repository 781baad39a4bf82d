import type { Payload } from './payload.ts';

export interface Header {
  readonly key: string;
  readonly value: Uint8Array | null;
}

export const noHeaders: readonly Header[] = Object.freeze([]);

/** A record as read. Its bytes are views of a batch, so whatever is kept must be copied. */
export interface LogRecord {
  readonly offset: number;
  readonly timestamp: number;
  readonly key: Uint8Array | null;
  readonly value: Uint8Array | null;
  readonly headers: readonly Header[];
}

/** A store's row, encoded. A null value is a tombstone. */
export interface Row {
  readonly value: Payload | null;
  readonly timestamp: number;
}

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

/** A place between records: `offset` is that of the next one. */
export interface PartitionOffset extends TopicPartition {
  readonly offset: number;
}

export function partitionId({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`;
}

import { DataError } from './errors.ts';
import { bytesOf, textOf } from './payload.ts';
import type { Header, PartitionOffset } from './record.ts';

/** What a callback can know of a record beside its key and value. */
export class RecordInfo {
  /** Null, like `offset`, for a record that the passing of time released. */
  readonly topic: string | null;
  readonly partition: number;
  readonly offset: number | null;
  readonly timestamp: number;
  readonly headers: readonly Header[];

  constructor(place: Place, timestamp: number, headers: readonly Header[]) {
    this.topic = place.topic;
    this.partition = place.partition;
    this.offset = place.offset;
    this.timestamp = timestamp;
    this.headers = headers;
  }

  /** The last header of this name, as text. */
  header(name: string): string | undefined {
    const value = this.headers.findLast(({ key }) => key === name)?.value;
    return value ? textOf(value) : undefined;
  }
}

export type Place = PartitionOffset | { readonly topic: null; readonly partition: number; readonly offset: null };

/** Headers to set, by name. Null removes one. */
export type HeaderChanges = Readonly<Record<string, string | Uint8Array | null>>;

export function withHeaders(headers: readonly Header[], changes: HeaderChanges): Header[] {
  if (typeof changes !== 'object' || changes === null || Array.isArray(changes)) {
    throw new DataError('headers must be an object, such as { trace: "abc" }');
  }
  const kept = headers.filter(({ key }) => !Object.hasOwn(changes, key));
  for (const [key, value] of Object.entries(changes)) {
    if (typeof value === 'string' || value instanceof Uint8Array) kept.push({ key, value: bytesOf(value) });
    else if (value != null) throw new DataError(`header ${JSON.stringify(key)} must be text, bytes or null`);
  }
  return kept;
}

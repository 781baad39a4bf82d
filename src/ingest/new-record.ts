import { quoted, Refusal } from './refusal.ts';

export interface NewRecord<K = unknown, V = unknown> {
  readonly key: K;
  /** On a table, null deletes the key. */
  readonly value: V;
  /** Epoch milliseconds; the default is now. */
  readonly timestamp?: number;
  /** The default is the key's partition. */
  readonly partition?: number;
  readonly headers?: Readonly<Record<string, string | null>>;
}

const fields = ['key', 'value', 'timestamp', 'partition', 'headers'];

/** A misspelt field would count as an absent one. `encodeRecord` checks what the fields hold. */
export function asRecord(record: unknown): NewRecord {
  if (typeof record !== 'object' || record === null || Array.isArray(record)) {
    throw new Refusal([], 'must be an object with a value');
  }
  const stray = Object.keys(record).find((field) => !fields.includes(field));
  if (stray === undefined) return record as NewRecord;
  throw new Refusal([], `has the field ${quoted(stray)}; a record's fields are ${fields.join(', ')}`);
}

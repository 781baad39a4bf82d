import type { NewRecord } from '../model/new-record.ts';
import { quoted, Refusal } from './refusal.ts';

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

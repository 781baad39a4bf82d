import { type Static, Type } from 'typebox';
import { Compile } from 'typebox/compile';
import type { StoreKey } from '../model/codec.ts';
import { limits } from '../model/limits.ts';
import type { Payload } from '../model/payload.ts';
import type { PartitionStatus } from './answers.ts';

// What one instance asks of a partition's owner, be it another instance or itself.

const Key = Type.String({ maxLength: limits.keyBytesMax + 25 });

const Place = {
  store: Type.String(),
  partition: Type.Integer({ minimum: 0 }),
  /** The offsets that the copy must have passed. */
  after: Type.Array(Type.Object({ topic: Type.String(), partition: Type.Integer(), offset: Type.Integer() })),
  /** Whether only a confirmed active may answer. */
  fresh: Type.Boolean(),
};

const KeysQuestion = Type.Object({
  ...Place,
  kind: Type.Literal('keys'),
  keys: Type.Array(Key, { maxItems: limits.lookupKeysMax }),
  bytesMax: Type.Number({ minimum: 0, maximum: limits.scanBytesMax }),
});

const RangeQuestion = Type.Object({
  ...Place,
  kind: Type.Literal('range'),
  range: Type.Object({ from: Key, below: Type.Union([Key, Type.Null()]), reverse: Type.Boolean() }),
  rowsMax: Type.Integer({ minimum: 1, maximum: limits.scanRowsMax + 1 }),
  bytesMax: Type.Number({ maximum: limits.scanBytesMax }),
});

const StatusQuestion = Type.Object({ kind: Type.Literal('status') });

export const withSecret = Compile(Type.Object({ secret: Type.String() }));

export const peerRequest = Compile(
  Type.Object({
    questions: Type.Array(Type.Union([KeysQuestion, RangeQuestion, StatusQuestion])),
  }),
);

export type KeysQuestion = Static<typeof KeysQuestion>;
export type RangeQuestion = Static<typeof RangeQuestion>;
export type Question = KeysQuestion | RangeQuestion;

export type FoundRow = readonly [key: StoreKey, value: Payload, timestamp: number];

export interface Rows {
  readonly kind: 'rows';
  readonly rows: readonly FoundRow[];
  /** Whether it stopped at a limit before the end of the range or the keys. */
  readonly more: boolean;
  readonly stale: boolean;
  readonly position: string;
  readonly servedBy: string;
}

/** Not knowing is an answer too: the asker tries again until its time is up. */
export type Answer = Rows | { readonly kind: 'unknown'; readonly reason: string };

export interface TaskStatus extends Pick<PartitionStatus, 'partition' | 'state' | 'lag' | 'error'> {
  readonly stores: readonly string[];
}

/** Text crosses as it is, and bytes as base64. */
export function toWire(answer: Answer, textual: boolean): Answer {
  return textual ? answer : mapValues(answer, (value) => Buffer.from(value).toString('base64'));
}

export function fromWire(answer: Answer, textual: boolean): Answer {
  return textual ? answer : mapValues(answer, (value) => Buffer.from(value as string, 'base64'));
}

function mapValues(answer: Answer, map: (value: Payload) => Payload): Answer {
  if (answer.kind !== 'rows') return answer;
  return { ...answer, rows: answer.rows.map(([key, value, timestamp]) => [key, map(value), timestamp]) };
}

import type { AnyCodec } from '../model/codec.ts';
import { StillwellError } from '../model/errors.ts';
import type { Header } from '../model/record.ts';

/** Hands a record on. A table's update also has the row that it replaces, or null, where a child needs that. */
export type Emit = (key: unknown, value: unknown, timestamp: number, old?: unknown) => void;

/** Where an operator's records go. */
export interface Outlets {
  readonly emit: Emit;
  readonly needsOld: boolean;
  /** One of its other outputs, from 1. */
  other(outlet: number): Emit;
}

export interface Stamped<V = unknown> {
  readonly value: V;
  readonly timestamp: number;
}

/** Gives a copy of a table's row. A stream's record asks as of its own time. */
export type Lookup = (key: unknown, asOf?: number) => Stamped | undefined;

/**
 * Work that no input record carries: closing a window, expiring a row, a schedule. A task does it in small steps,
 * before its next record, so that a commit can come between any two.
 */
export interface Chore {
  /** The store or processor whose it is, for messages. */
  readonly owner: string;
  isDue(): boolean;
  /** Changes the operator's own state, and gives what is to be passed on. */
  step(): Release | undefined;
  /** Only on a chore that the wall clock makes due. */
  wakeAtMs?(): number;
}

/** It is apart from the step, so that one which fails downstream can become a dead letter instead. */
export interface Release {
  readonly emit: Emit;
  readonly codecs: { readonly key: AnyCodec | undefined; readonly value: AnyCodec | undefined };
  readonly key: unknown;
  readonly value: unknown;
  readonly timestamp: number;
  readonly old?: unknown;
  readonly headers?: readonly Header[] | undefined;
}

/** What a savepoint covers. */
export interface Saveable {
  save(): void;
  rollback(): void;
}

/** Catches a plain function that returns a promise, which no check of the function itself can show. */
export function settled<T>(result: T, where: string): T {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw callbackError(where, 'returned a promise; callbacks run inside a commit, so it must return its result');
}

export function callbackError(where: string, complaint: string): StillwellError {
  return new StillwellError('CALLBACK_FAILED', `the callback of ${where} ${complaint}`);
}

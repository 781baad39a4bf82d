import { StillwellError } from '../model/errors.ts';
import type { Header } from '../model/record.ts';
import type { StoreSpec } from '../plan/plan.ts';
import type { OpenStore } from '../state/open-store.ts';
import type { Outbox } from './outbox.ts';

/** Hands a record on. */
export type Emit = (key: unknown, value: unknown, timestamp: number) => void;

/** What a task offers its operators. */
export interface Context {
  readonly appId: string;
  readonly outbox: Outbox;
  /** Those of the record being processed. */
  headers: readonly Header[];
  store<V>(spec: StoreSpec): OpenStore<V>;
}

/** Catches a plain function that returns a promise, which no check of the function itself can show. */
export function settled<T>(result: T, where: string): T {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw new StillwellError(
    'CALLBACK_FAILED',
    `the callback of ${where} returned a promise; callbacks run inside a commit, so it must return its result`,
  );
}

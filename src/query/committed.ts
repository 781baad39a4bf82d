import { lastTimeOf } from '../engine/rows/window-rows.ts';
import type { Row } from '../model/record.ts';
import { type StoreSpec, streamTimeRegister } from '../plan/stores.ts';
import type { Entry, RowSource } from '../state/row-source.ts';
import type { FoundRow, Rows } from './questions.ts';

/** One partition of a store, or all of a global table, as one commit left it. */
export interface Committed {
  readonly spec: StoreSpec;
  readonly rows: RowSource;
  /** A versioned store's earlier versions. */
  readonly history?: RowSource | undefined;
  readonly registers: ReadonlyMap<string, number>;
}

export interface Found extends Pick<Rows, 'runs' | 'horizon' | 'count'> {
  /** Whether the answer also says that some key has nothing. */
  readonly claimsAbsence: boolean;
}

export function foundRow(
  { spec: { windows }, registers }: Committed,
  [key, { value, timestamp }]: Entry<Row>,
): FoundRow {
  if (windows === undefined) return [key, value, timestamp];
  const end = lastTimeOf(key) + (windows.sizeMs ?? 0);
  return [
    key,
    value,
    timestamp,
    end + windows.closesAfterMs <= (registers.get(streamTimeRegister(windows.clock)) ?? -1),
  ];
}

export function sizeOf([key, value]: FoundRow): number {
  return key.length + (value?.length ?? 0);
}

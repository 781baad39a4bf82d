import type { NewRecord } from '../../model/new-record.ts';
import type { Place, RawRow } from './row.ts';

/** One way of writing rows. An instance reads one text, once. */
export interface RowFormat<Row extends RawRow = RawRow> {
  split(pieces: AsyncGenerator<string>): AsyncGenerator<Row[]>;
  /** Throws a `Refusal` or a BAD_ROW. */
  recordOf(row: Row): NewRecord;
  /** Where in the text a row's field lies, and what a message should quote of it. */
  locate(row: Row, field: string | undefined): Place & { readonly found?: string | undefined };
}

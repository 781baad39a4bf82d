import { type ErrorCode, StillwellError } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';

export interface Place {
  readonly line: number;
  /** Counts characters in JSON. In CSV it is a column's name, or its number where it has none. */
  readonly column?: number | string | undefined;
}

/** A row that has been found but not yet interpreted, which is all that skipping it takes. */
export interface RawRow extends Place {
  readonly content: string | readonly string[];
}

export function badRow(file: string, place: Place, problem: string, code: ErrorCode = 'BAD_ROW'): StillwellError {
  const column = place.column === undefined ? '' : `, column ${place.column}`;
  return new StillwellError(code, `${file}, line ${place.line}${column}: ${problem}`);
}

export function rowTooLong(file: string, place: Place): StillwellError {
  const problem = `the row is over ${limits.recordBytesMax} bytes; shorten it, or close the quote or bracket that is open`;
  return badRow(file, place, problem, 'RECORD_TOO_LARGE');
}

import { finished } from 'node:stream/promises';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseWhole } from 'csv-parse/sync';
import { limits } from '../../model/limits.ts';
import { badRow, type RawRow, rowTooLong } from './row.ts';
import { withHead } from './text-pieces.ts';

export interface CsvRow extends RawRow {
  readonly content: readonly string[];
}

const separators = [',', ';', '\t', '|'];
const lineBreak = /\r\n?|\n/g;
const common: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true };

/** The rows that are not blank, the header first. `isKnown` tells the names that the header may be expected to hold. */
export async function* csvRecords(
  file: string,
  text: AsyncGenerator<string>,
  isKnown: (name: string) => boolean,
): AsyncGenerator<CsvRow[]> {
  const [head, pieces] = await withHead(text);
  const rows: CsvRow[] = [];
  let line = 1;
  // The parser's `max_record_size` does not count separators, so it would not bound a row of empty cells.
  let unfinishedLength = 0;
  const parser = parse({
    ...common,
    ...dialectOf(head, isKnown),
    on_record(content: string[]) {
      if (content.some((cell) => cell.trim() !== '')) rows.push({ line, content });
      // The parser's own count is of the row's last line, and takes a quoted CRLF for two.
      for (const cell of content) line += cell.match(lineBreak)?.length ?? 0;
      line++;
      return null;
    },
  });
  const outcome = finished(parser.resume()).catch((error: unknown) => error);
  for await (const piece of pieces) {
    if (unfinishedLength > limits.recordBytesMax) throw rowTooLong(file, { line });
    const lineBefore = line;
    if (await new Promise((written) => parser.write(piece, written))) break;
    unfinishedLength = line === lineBefore ? unfinishedLength + piece.length : 0;
    yield rows.splice(0);
  }
  parser.end();
  const error = await outcome;
  yield rows;
  if (error) throw explain(file, line, error);
}

/**
 * The header settles the dialect: the separator is the one that gives most known names, then most names, and
 * spaces around cells are padding if it has them. The parser's `delimiter_auto` fails on text beyond ASCII.
 */
function dialectOf(head: string, isKnown: (name: string) => boolean): Options {
  const [best] = separators
    .map((delimiter) => {
      const names = headerOf(head, { delimiter, trim: true });
      return { delimiter, names, known: names.filter(isKnown).length };
    })
    .sort((a, b) => b.known - a.known || b.names.length - a.names.length);
  const { delimiter = ',', names = [] } = best ?? {};
  return { delimiter, trim: headerOf(head, { delimiter }).join() !== names.join() };
}

function headerOf(head: string, options: Options): string[] {
  try {
    return parseWhole(head, { ...common, ...options, skip_records_with_empty_values: true, to: 1 })[0] ?? [];
  } catch {
    return [];
  }
}

function explain(file: string, line: number, error: unknown): unknown {
  if (!(error instanceof CsvError)) return error;
  const place = { line, column: Number(error.index) + 1 };
  if (error.code === 'CSV_QUOTE_NOT_CLOSED') return badRow(file, place, 'a quote opens and is never closed');
  return badRow(file, place, 'a quote is out of place; put the whole cell in quotes, and double each quote inside it');
}

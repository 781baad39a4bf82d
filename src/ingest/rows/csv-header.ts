import type { SchemaShape } from '../../model/codecs/schema-shape.ts';
import { DataError } from '../../model/errors.ts';
import { pathText, quoted, Refusal } from '../refusal.ts';
import { type CellReader, cellReader } from './csv-cell.ts';
import type { CsvRow } from './csv-records.ts';
import { badRow } from './row.ts';

interface Column {
  /** As the file spells it; empty for a column without a name. */
  readonly heading: string;
  /** As the schema spells it. */
  readonly field: string;
  readonly read: CellReader;
}

export function foldName(name: string): string {
  return name.trim().normalize().toLowerCase();
}

/** Turns a row's cells into an object, by the names in the header and the types in the schema. */
export class CsvHeader {
  readonly #file: string;
  readonly #line: number;
  readonly #columns: readonly Column[];
  /** A row may leave out the nameless columns at the end. */
  readonly #cellsMin: number;

  constructor(file: string, { line, content }: CsvRow, shape: SchemaShape) {
    this.#file = file;
    this.#line = line;
    const headings = new Set(content.map((cell) => cell.trim()));
    const fields = shape.fieldNames();
    const unclaimed = [...fields].filter((field) => !headings.has(field));
    const seen = new Set<string>();
    this.#columns = content.map((cell, index) => {
      const heading = cell.trim();
      const alike = fields.has(heading) ? [] : unclaimed.filter((field) => foldName(field) === foldName(heading));
      const field = alike.length === 1 ? (alike[0] as string) : heading;
      const refuse = (problem: string) => badRow(file, { line, column: index + 1 }, problem);
      if (heading.includes('\0')) throw refuse('the header holds NUL characters; save the file as UTF-8 text');
      if (field !== '' && seen.has(field)) throw refuse(`the header names ${quoted(field)} twice; rename one`);
      seen.add(field);
      return { heading, field, read: cellReader(shape.field(field), shape.requires(field)) };
    });
    this.#cellsMin = this.#columns.findLastIndex(({ field }) => field !== '') + 1;
    for (const field of fields) if (shape.requires(field)) this.require(field);
  }

  /** The index of a column that must be there. */
  require(name: string): number {
    const index = this.indexOf(name);
    if (index >= 0) return index;
    const found = this.#columns.slice(0, 20).map(({ heading }) => quoted(heading));
    const problem = `the header has no such column, only ${found.join(', ')}; the first line must name the columns`;
    throw badRow(this.#file, { line: this.#line, column: pathText([name]) }, problem);
  }

  indexOf(name: string): number {
    return this.#columns.findIndex(({ field, heading }) => field === name || heading === name);
  }

  columnAt(index: number): Column | undefined {
    return this.#columns[index];
  }

  objectOf({ line, content }: CsvRow): Record<string, unknown> {
    if (content.length < this.#cellsMin) throw this.#miscounted(line, content.length, content.length);
    const entries: [string, unknown][] = [];
    for (let index = 0; index < content.length; index++) {
      const cell = content[index] as string;
      const column = this.#columns[index];
      if (column === undefined || column.field === '') {
        if (cell.trim() !== '') throw this.#miscounted(line, content.length, index);
        continue;
      }
      const value = readCell(column, cell);
      if (value !== undefined) entries.push([column.field, value]);
    }
    // Unlike assignment, this keeps a column named __proto__ as a field.
    return Object.fromEntries(entries);
  }

  #miscounted(line: number, cells: number, index: number): Error {
    const { heading } = this.#columns[index] ?? {};
    const header = `the header, on line ${this.#line},`;
    const problem =
      heading === ''
        ? `${header} gives this column no name; name it, or remove any title above the real header`
        : `the row has ${cells} cells where ${header} has ${this.#cellsMin}; give every cell, quote those that hold the separator, and remove any title or footer`;
    return badRow(this.#file, { line, column: heading ? pathText([heading]) : index + 1 }, problem);
  }
}

function readCell({ field, read }: Column, cell: string): unknown {
  try {
    return read(cell);
  } catch (cause) {
    throw cause instanceof DataError ? new Refusal(['value', field], cause.reason) : cause;
  }
}

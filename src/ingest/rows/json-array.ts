import { limits } from '../../model/limits.ts';
import { badRow, type Place, type RawRow, rowTooLong } from './row.ts';

export async function* jsonArray(
  file: string,
  pieces: AsyncIterable<string>,
  rowCharsMax: number = limits.recordBytesMax,
): AsyncGenerator<RawRow[]> {
  const splitter = new ArraySplitter(file, rowCharsMax);
  for await (const piece of pieces) {
    const rows: RawRow[] = [];
    try {
      splitter.split(piece, rows);
    } finally {
      // The rows before a fault go first: one of them may be its cause.
      yield rows;
    }
  }
  splitter.end();
}

/** Finds only where each element begins and ends. Parsing, and so checking, an element is left to `JSON.parse`. */
class ArraySplitter {
  readonly #file: string;
  readonly #rowCharsMax: number;
  #state: 'before' | 'opened' | 'afterComma' | 'inRow' | 'closed' = 'before';
  #line = 1;
  #column = 0;
  #rowPlace: Place = { line: 1, column: 1 };
  #unfinished = '';
  #depth = 0;
  #inString = false;
  #escaped = false;

  constructor(file: string, rowCharsMax: number) {
    this.#file = file;
    this.#rowCharsMax = rowCharsMax;
  }

  split(piece: string, rows: RawRow[]): void {
    let rowStart = 0;
    for (let at = 0; at < piece.length; at++) {
      const char = piece[at] as string;
      this.#column++;
      if (this.#state !== 'inRow' && this.#startsRow(char)) rowStart = at;
      if (this.#state === 'inRow' && this.#endsRow(char)) {
        const { line, column } = this.#rowPlace;
        rows.push({ line, column, content: this.#unfinished + piece.slice(rowStart, at) });
        this.#unfinished = '';
        this.#state = char === ',' ? 'afterComma' : 'closed';
      }
      if (char === '\n') {
        this.#line++;
        this.#column = 0;
      }
    }
    if (this.#state === 'inRow') this.#unfinished += piece.slice(rowStart);
    if (this.#unfinished.length > this.#rowCharsMax) throw rowTooLong(this.#file, this.#rowPlace);
  }

  end(): void {
    if (this.#state === 'closed') return;
    this.#column++;
    if (this.#state === 'before') throw this.#fault('there is no JSON array of rows');
    const problem = 'the text ends before the array does; it was cut short, or a quote or bracket is not closed';
    throw this.#state === 'inRow' ? badRow(this.#file, this.#rowPlace, problem) : this.#fault(problem);
  }

  #startsRow(char: string): boolean {
    if (char === ' ' || char === '\n' || char === '\r' || char === '\t') return false;
    if (this.#state === 'closed') throw this.#fault('text follows the array; give one array, or NDJSON');
    if (this.#state === 'before') {
      if (char !== '[') throw this.#fault('the rows must be a JSON array, which starts with [');
      this.#state = 'opened';
    } else if (char === ']' && this.#state === 'opened') this.#state = 'closed';
    else if (char === ']' || char === ',')
      throw this.#fault(`a row must come before this ${char}; remove the extra comma`);
    else {
      this.#state = 'inRow';
      this.#rowPlace = { line: this.#line, column: this.#column };
    }
    return this.#state === 'inRow';
  }

  #endsRow(char: string): boolean {
    if (this.#escaped) this.#escaped = false;
    else if (char === '"') this.#inString = !this.#inString;
    else if (this.#inString) this.#escaped = char === '\\';
    else if (this.#depth === 0 && (char === ',' || char === ']')) return true;
    else if (char === '{' || char === '[') this.#depth++;
    else if ((char === '}' || char === ']') && this.#depth > 0) this.#depth--;
    return false;
  }

  #fault(problem: string): Error {
    return badRow(this.#file, { line: this.#line, column: this.#column }, problem);
  }
}

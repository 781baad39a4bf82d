import { limits } from '../../model/limits.ts';
import { type RawRow, rowTooLong } from './row.ts';

export async function* jsonLines(file: string, pieces: AsyncIterable<string>): AsyncGenerator<RawRow[]> {
  let line = 1;
  let unfinished = '';
  const rowOf = (content: string) => {
    const place = { line: line++, column: 1 };
    return content.trim() === '' ? [] : { ...place, content };
  };
  for await (const piece of pieces) {
    const lines = piece.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() as string;
    yield lines.flatMap(rowOf);
    if (unfinished.length > limits.recordBytesMax) throw rowTooLong(file, { line, column: 1 });
  }
  yield [unfinished].flatMap(rowOf);
}

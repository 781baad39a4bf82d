import { setImmediate } from 'node:timers/promises';
import { StillwellError } from '../../model/errors.ts';

export type Blocks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Small, because lookups share the thread and get their turn between pieces. */
const pieceBytes = 32 * 1024;
const headPieces = 8;

/** The decoder drops a byte order mark. */
export async function* textPieces(file: string, blocks: Blocks): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (bytes?: Uint8Array) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw new StillwellError('BAD_ROW', `${file} is not valid UTF-8; save it as UTF-8 text`, { cause });
    }
  };
  for await (const block of blocks) {
    for (let at = 0; at < block.length; at += pieceBytes) {
      if (at > 0) await setImmediate();
      yield decode(block.subarray(at, at + pieceBytes));
    }
  }
  decode();
}

/** Gives the text's start, from which to tell its dialect, and all of its pieces. */
export async function withHead(pieces: AsyncGenerator<string>): Promise<[string, AsyncGenerator<string>]> {
  const head: string[] = [];
  for (let next = await pieces.next(); !next.done; next = await pieces.next()) {
    if (head.push(next.value) === headPieces) break;
  }
  async function* all() {
    try {
      yield* head;
      yield* pieces;
    } finally {
      await pieces.return(undefined);
    }
  }
  return [head.join(''), all()];
}

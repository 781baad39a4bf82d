/** A block of a stream of server-sent events. One that only keeps the stream alive has no data. */
export interface Block {
  event?: string;
  data?: string;
  id?: string;
}

/** Reads server-sent events from pieces that may be cut anywhere. A block that the stream does not end is never given. */
export class EventParser {
  #line = '';
  #block: Block = {};

  push(piece: string): Block[] {
    const blocks: Block[] = [];
    const lines = piece.split('\n');
    const rest = lines.pop();
    for (const end of lines) {
      const line = this.#line + end;
      this.#line = '';
      if (line !== '') this.#take(line);
      else {
        blocks.push(this.#block);
        this.#block = {};
      }
    }
    this.#line += rest;
    return blocks;
  }

  /** An instance ends its lines with LF, and puts an event's data on one. */
  #take(line: string): void {
    const [start, field] = /^(event|data|id): ?/.exec(line) ?? [];
    if (start !== undefined) this.#block[field as keyof Block] = line.slice(start.length);
  }
}

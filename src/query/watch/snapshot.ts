import { parsePosition } from '../../model/position.ts';
import { type Mark, type Merged, mergePages } from '../merge-pages.ts';
import type { RangeQuestion, Rows, Run } from '../questions.ts';
import { placeOf, type ReadTerms } from '../read-terms.ts';
import { type Change, changeOf } from './change.ts';
import type { Share } from './memory.ts';
import { PageMarks } from './page-marks.ts';
import { partitionsOf, type Scope } from './scope.ts';
import type { Source } from './source.ts';
import type { Start } from './tail.ts';

const pageRows = 1000;
const pageBytes = 512 * 1024;

/** A watcher's first rows, in key order and a page at a time. It notes where in the changelog each page was read. */
export class Snapshot {
  readonly #source: Source;
  readonly #scope: Scope;
  readonly #share: Share;
  readonly #marks: ReadonlyMap<number, PageMarks>;
  readonly #startedAtMs = Date.now();
  /** The last row first. */
  #page: Change[] = [];
  #past: Mark | undefined;
  #isLastPage = false;
  isStale = false;

  constructor(source: Source, scope: Scope, share: Share) {
    this.#source = source;
    this.#scope = scope;
    this.#share = share;
    const partitions = partitionsOf(scope, source.changelog.topic.partitions);
    this.#marks = new Map(partitions.map((partition) => [partition, new PageMarks(share)]));
  }

  /** Once all rows have been taken: where the changes begin. */
  get starts(): Start[] | undefined {
    if (!this.#isLastPage || this.#page.length > 0) return undefined;
    const sinceMs = this.#startedAtMs;
    return [...this.#marks].map(([partition, marks]) => {
      return { partition, marks, offset: marks.lowest, seenTo: marks.highest, sinceMs };
    });
  }

  /** The caller releases it. */
  take(): Change | undefined {
    const row = this.#page.pop();
    if (row !== undefined) this.#past = { key: row.key, partition: row.partition - (this.#scope.home ?? 0) };
    return row;
  }

  /** Reads the next page, once the last has been taken. */
  async fill(terms: ReadTerms, signal: AbortSignal): Promise<void> {
    const { changelog, commons, pageTurns } = this.#source;
    const fill = async (): Promise<void> => {
      await commons.pacer.turn();
      await commons.memory.room(signal);
      const { rows, next, stale } = await this.#read(terms, signal);
      signal.throwIfAborted();
      const home = this.#scope.home ?? 0;
      this.#page = rows
        .map(({ row: [key, value, timestamp], partition }) =>
          changeOf(key, { value, timestamp }, home + partition, 0, 0),
        )
        .reverse();
      for (const row of this.#page) this.#share.hold(row);
      this.#isLastPage = next === undefined;
      this.isStale ||= stale;
    };
    const isOneRow = this.#scope.head !== undefined && changelog.store.windows === undefined;
    await (isOneRow ? fill() : pageTurns.run(fill));
  }

  shed(): void {
    if (this.#page.length > 0) this.#isLastPage = false;
    for (const row of this.#page.splice(0)) this.#share.release(row);
  }

  close(): void {
    this.shed();
    for (const marks of this.#marks.values()) marks.forget();
  }

  #read(terms: ReadTerms, signal: AbortSignal): Promise<Merged> {
    const { changelog, commons } = this.#source;
    const { store } = changelog;
    const { range, home = 0 } = this.#scope;
    // One copy has all of a global table.
    const partitions = store.kind === 'global' ? 1 : this.#marks.size;
    const request = { partitions, range, past: this.#past, limit: pageRows, bytesMax: pageBytes };
    return mergePages(request, async (index, page) => {
      const question: RangeQuestion = { kind: 'range', ...placeOf(store, home + index, terms), ...page };
      const answer = await commons.router.ask(store, question, terms);
      signal.throwIfAborted();
      for (const { partition, offset } of this.#offsetsOf(answer, home + index))
        this.#marks.get(partition)?.note(page.range.from, offset);
      return { ...(answer.runs[0] as Run), stale: answer.stale };
    });
  }

  #offsetsOf({ offset, position }: Rows, partition: number): { partition: number; offset: number }[] {
    // A global table's input is its changelog.
    return offset === undefined
      ? parsePosition(this.#source.commons.runtime.env.log.id, position)
      : [{ partition, offset }];
  }
}

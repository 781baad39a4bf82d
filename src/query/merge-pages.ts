import type { StoreKey } from '../model/codec.ts';
import { limits } from '../model/limits.ts';
import { type KeyRange, keyAfter } from '../state/row-source.ts';
import type { FoundRow, Rows } from './questions.ts';

export type AskRange = (
  partition: number,
  page: { range: KeyRange; rowsMax: number; bytesMax: number },
) => Promise<Rows>;

export interface Merged {
  readonly rows: readonly FoundRow[];
  readonly more: boolean;
  readonly stale: boolean;
}

interface Source {
  readonly partition: number;
  /** Received and not yet merged. */
  rows: readonly FoundRow[];
  /** What it has beyond those; undefined at its end. */
  rest: KeyRange | undefined;
}

/** The part of a range that lies beyond `key`. */
export function beyond(range: KeyRange, key: StoreKey): KeyRange {
  if (range.reverse) return range.below !== null && range.below < key ? range : { ...range, below: key };
  return range.from > key ? range : { ...range, from: keyAfter(key) };
}

/**
 * The first `limit` rows of a range over several partitions. Each is asked for a little more than its share, and
 * again only when it runs out, so the work follows the page's size and not that times the partitions.
 */
export async function mergePages(
  partitions: readonly number[],
  range: KeyRange,
  limit: number,
  ask: AskRange,
): Promise<Merged> {
  const compare = (a: StoreKey, b: StoreKey): number => (a === b ? 0 : a < b === range.reverse ? 1 : -1);
  const sources = partitions.map((partition): Source => ({ partition, rows: [], rest: range }));
  const rowsMax = Math.min(limit + 1, Math.ceil((2 * limit) / partitions.length) + 16);
  const bytesMax = limits.scanBytesMax / partitions.length;
  const rows: FoundRow[] = [];
  let bytes = 0;
  let stale = false;
  for (;;) {
    const refills = sources.map(async (source) => {
      if (source.rows.length > 0 || source.rest === undefined) return;
      const answer = await ask(source.partition, { range: source.rest, rowsMax, bytesMax });
      source.rows = answer.rows;
      source.rest = answer.more ? beyond(range, lastKey(source)) : undefined;
      stale ||= answer.stale;
    });
    await Promise.all(refills);

    // A row is safe once no partition can still send an earlier one.
    const [horizon] = sources
      .filter(({ rest }) => rest !== undefined)
      .map(lastKey)
      .sort(compare);
    const isSafe = ([key]: FoundRow): boolean => horizon === undefined || compare(key, horizon) <= 0;
    for (const row of sources.flatMap((source) => source.rows.filter(isSafe)).sort((a, b) => compare(a[0], b[0]))) {
      if (rows.length === limit || bytes > limits.scanBytesMax) return { rows, more: true, stale };
      rows.push(row);
      bytes += row[1].length;
    }
    if (horizon === undefined) return { rows, more: false, stale };
    for (const source of sources) source.rows = source.rows.filter((row) => !isSafe(row));
  }
}

function lastKey({ rows }: Source): StoreKey {
  return (rows.at(-1) as FoundRow)[0];
}

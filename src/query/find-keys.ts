import { horizonOf } from '../engine/rows/committed-versions.ts';
import type { StoreKey } from '../model/codec.ts';
import { bytesCodec } from '../model/codecs/bytes.ts';
import { fieldsCodec } from '../model/codecs/internal.ts';
import { headOf } from '../model/key-layout.ts';
import { type Payload, textOf } from '../model/payload.ts';
import type { Row } from '../model/record.ts';
import { versionKey } from '../plan/stores.ts';
import { rangeOfStarts } from '../state/key-range.ts';
import { overlay } from '../state/overlay.ts';
import { type Entry, type KeyRange, keyAfterPrefix, type RowSource } from '../state/row-source.ts';
import { type Committed, type Found, foundRow, sizeOf } from './committed.ts';
import { beyond } from './merge-pages.ts';
import type { FoundRow, KeysQuestion, Run, Slice } from './questions.ts';

/** Gives a version's value as the store's codec wrote it, so that it crosses like any other. */
const versionFields = fieldsCodec(bytesCodec);

/** One run for each key in turn, null where it is not there, until the bytes are used up. */
export function findKeys(copy: Committed, { keys, select, bytesMax }: KeysQuestion): Found {
  const runs: (Run | null)[] = [];
  let bytes = 0;
  for (const key of keys) {
    if (bytes > bytesMax) break;
    let run: Run | null;
    if (select === undefined) run = only(key, copy.rows.get(key));
    else if (select.kind === 'as-of') run = versionAsOf(copy, key, select.time);
    else run = (select.kind === 'windows' ? windowsOf : versionsOf)(copy, key, select);
    runs.push(run);
    for (const row of run?.rows ?? []) bytes += sizeOf(row);
  }
  const claimsAbsence = runs.some((run) => !run?.rows.length);
  return { runs, claimsAbsence, horizon: copy.history && horizon(copy) };
}

function only(key: StoreKey, row: Row | undefined): Run | null {
  return row?.value == null ? null : { rows: [[key, row.value, row.timestamp]], more: false };
}

function windowsOf(copy: Committed, key: StoreKey, slice: Slice): Run | null {
  const head = headOf(key);
  const run = take(copy, copy.rows.range(narrowed(rangeOfStarts(head, slice, slice.reverse), slice)), slice);
  if (run.rows.length > 0) return run;
  const [any] = copy.rows.range({ from: head, below: keyAfterPrefix(head), reverse: false });
  return any ? run : null;
}

function versionsOf(copy: Committed, key: StoreKey, slice: Slice): Run | null {
  const run = take(
    copy,
    versions(copy, key, narrowed(timesOf(key, slice.since, slice.until, slice.reverse), slice)),
    slice,
  );
  if (run.rows.length > 0) return run;
  const [any] = versions(copy, key, timesOf(key, 0, Number.POSITIVE_INFINITY, false));
  return any ? run : null;
}

/** Before the horizon, an earlier version may have been replaced by one that came too late to be kept. */
function versionAsOf(copy: Committed, key: StoreKey, time: number): Run | null {
  const latest = copy.rows.get(key);
  if (latest !== undefined && latest.timestamp <= time) return only(key, latest);
  if (time < horizon(copy)) return null;
  const [version] = versions(copy, key, timesOf(key, 0, time + 1, true));
  return only(key, version?.[1]);
}

/** The store has the latest version, and its history the others. */
function* versions({ spec, rows, history }: Committed, key: StoreKey, range: KeyRange): Generator<Entry<Row>> {
  const latest = rows.get(key);
  const newest: Entry<Row>[] = latest ? [[versionKey(headOf(key), latest.timestamp), latest]] : [];
  const inRange = newest.filter(([at]) => at >= range.from && at < (range.below as StoreKey));
  for (const [at, row] of overlay(inRange, (history as RowSource).range(range), range.reverse)) {
    const [bytes] = row === latest ? [] : (versionFields.restore(row.value as Payload) as (Uint8Array | null)[]);
    if (bytes === undefined) yield [at, row];
    else yield [at, { value: bytes && spec.value.textual ? textOf(bytes) : bytes, timestamp: row.timestamp }];
  }
}

function timesOf(key: StoreKey, since: number, until: number, reverse: boolean): KeyRange {
  const head = headOf(key);
  return { from: versionKey(head, since), below: versionKey(head, until), reverse };
}

function narrowed(range: KeyRange, { past }: Slice): KeyRange {
  return past === null ? range : beyond(range, past);
}

function take(copy: Committed, entries: Iterable<Entry<Row>>, { rowsMax, bytesMax }: Slice): Run {
  const rows: FoundRow[] = [];
  let bytes = 0;
  for (const entry of entries) {
    if (rows.length >= rowsMax || bytes > bytesMax) return { rows, more: true };
    const row = foundRow(copy, entry);
    rows.push(row);
    bytes += sizeOf(row);
  }
  return { rows, more: false };
}

function horizon({ spec, rows, history, registers }: Committed): number {
  return Math.max(horizonOf({ spec, latest: rows, history: history as RowSource, registers }), 0);
}

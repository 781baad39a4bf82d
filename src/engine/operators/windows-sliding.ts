import type { Fields } from '../../model/codecs/internal.ts';
import { windowRowKey } from '../../model/codecs/windowed.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import type { Reading } from '../../state/open-store.ts';
import type { Context } from '../context.ts';
import { KeptRecords } from '../rows/kept-records.ts';
import { lastTimeOf } from '../rows/window-rows.ts';
import type { Take, Windowing } from './windows.ts';

/**
 * Each record defines the window that ends with it and the one that starts just after it. A window exists once it
 * holds a record, and is folded from the kept records, so that one defined late still has all of them.
 */
export function slidingWindows(sizeMs: number, context: Context, spec: StoreSpec, windowing: Windowing): Take {
  const { rows, folders, oldOf, update } = windowing;
  // The record just before the first open start still defines that window.
  const records = new KeptRecords(context, spec, () => rows.closedUpTo - 1);
  /** A record's value lies in the field of its port. */
  const add = (total: unknown, fields: Fields, key: unknown): unknown => {
    const port = fields.findIndex((field) => field !== null);
    const folder = folders[port] as Windowing['folders'][number];
    return folder.add(total, folder.copy(fields[port]), key);
  };
  const byArrival = (a: Reading<Fields>, b: Reading<Fields>): number => lastTimeOf(a.key) - lastTimeOf(b.key);

  return (port, head, key, value, timestamp) => {
    const firstOpen = Math.max(rows.closedUpTo + 1, 0);
    if (timestamp + 1 < firstOpen) return false;
    const fields = folders.map(({ copy }, index) => (index === port ? copy(value) : null));
    records.add(head, timestamp, fields);
    const from = Math.max(timestamp - sizeMs, firstOpen);
    const near = records.between(head, from - 1, timestamp + 1 + sizeMs);
    const before = near.findLast((record) => record.timestamp < timestamp)?.timestamp ?? Number.NEGATIVE_INFINITY;
    const range = { from: windowRowKey(head, from, undefined), below: windowRowKey(head, timestamp + 1, undefined) };
    const existing = rows.store.keys({ ...range, reverse: false }).map(lastTimeOf);
    const starts = new Set([...existing, Math.max(timestamp - sizeMs, 0), before + 1, timestamp + 1]);
    near.sort(byArrival);

    for (const start of [...starts].filter((start) => start >= from).sort((a, b) => a - b)) {
      const window = { start, end: start + sizeMs };
      const cell = rows.store.cell(windowRowKey(head, start, undefined));
      const old = oldOf(cell);
      if (cell.value === null) {
        const held = near.filter((record) => record.timestamp >= start && record.timestamp <= window.end);
        const total = held.reduce<unknown>((total, record) => add(total, record.value, key), null);
        const latest = held.reduce((latest, record) => Math.max(latest, record.timestamp), 0);
        if (held.length > 0) update(cell, key, window, total, latest, old);
      } else if (start <= timestamp) {
        update(cell, key, window, add(cell.value, fields, key), Math.max(cell.timestamp, timestamp), old);
      }
    }
    return timestamp >= firstOpen;
  };
}

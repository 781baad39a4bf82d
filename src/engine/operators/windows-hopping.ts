import { windowRowKey } from '../../model/codecs/windowed.ts';
import type { Take, Windowing } from './windows.ts';

/** Windows start at the multiples of the advance, from 0. Tumbling ones advance by their size. */
export function hoppingWindows(sizeMs: number, advanceMs: number, { rows, folders, oldOf, update }: Windowing): Take {
  return (port, head, key, value, timestamp) => {
    const { add, copy } = folders[port] as Windowing['folders'][number];
    const earliest = Math.max(timestamp - sizeMs, rows.closedUpTo, -1) + 1;
    const first = Math.ceil(earliest / advanceMs) * advanceMs;
    for (let start = first; start <= timestamp; start += advanceMs) {
      const cell = rows.store.cell(windowRowKey(head, start, undefined));
      const old = oldOf(cell);
      const latest = cell.value === null ? timestamp : Math.max(cell.timestamp, timestamp);
      const total = add(cell.value, start + advanceMs > timestamp ? value : copy(value), key);
      update(cell, key, { start, end: start + sizeMs }, total, latest, old);
    }
    return first <= timestamp;
  };
}

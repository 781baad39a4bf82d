import type { StoreKey } from '../../model/codec.ts';
import { windowRowKey } from '../../model/codecs/windowed.ts';
import { timeAt, timeKey } from '../../model/key-layout.ts';
import type { Window } from '../../model/window.ts';
import type { Cell } from '../../state/open-store.ts';
import { lastTimeOf } from '../rows/window-rows.ts';
import type { Take, Windowing } from './windows.ts';

interface Session extends Window {
  readonly cell: Cell<unknown>;
}

/** A record merges with every session of its key within the gap, closed ones too, unless the result is closed. */
export function sessionWindows(gapMs: number, { rows, folders, oldOf, update }: Windowing): Take {
  /** One at a time: a long session leaves a tombstone for each earlier end, which a wider range would pass. */
  const near = (head: StoreKey, timestamp: number): Session[] => {
    const found: Session[] = [];
    for (let below = timestamp + gapMs + 1; below > timestamp; ) {
      const [cell] = rows.store.cells({ from: head, below: head + timeKey(below), reverse: true }, 1);
      if (cell === undefined || lastTimeOf(cell.key) < timestamp - gapMs) break;
      below = timeAt(cell.key, head.length);
      found.unshift({ cell, start: below, end: lastTimeOf(cell.key) });
    }
    return found;
  };

  return (port, head, key, value, timestamp) => {
    const { add, merge } = folders[port] as Windowing['folders'][number];
    const sessions = near(head, timestamp);
    const start = Math.min(timestamp, sessions[0]?.start ?? timestamp);
    const end = Math.max(timestamp, sessions.at(-1)?.end ?? timestamp);
    if (end <= rows.closedUpTo) return false;
    let total: unknown = null;
    let replaced: unknown = null;
    for (const { cell, ...window } of sessions) {
      const old = oldOf(cell);
      total = merge(total, cell.value, key);
      if (start === end) replaced = old;
      else update(cell, key, window, null, window.end, old);
    }
    update(rows.store.cell(windowRowKey(head, start, end)), key, { start, end }, add(total, value, key), end, replaced);
    return true;
  };
}

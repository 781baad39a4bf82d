import type { StoreKey } from '../../model/codec.ts';
import { type Copy, copierFor } from '../../model/copy.ts';
import { headOf } from '../../model/key-layout.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { Window } from '../../model/window.ts';
import type { WindowNode } from '../../plan/nodes.ts';
import type { WindowShape } from '../../plan/stores.ts';
import type { Cell } from '../../state/open-store.ts';
import type { Context } from '../context.ts';
import type { Emit, Outlets } from '../operator.ts';
import { type WindowRows, windowRowsOf } from '../rows/window-rows.ts';
import { lateCounter } from '../time/late.ts';
import { type Folder, folderOf } from './folds.ts';
import { hoppingWindows } from './windows-hopping.ts';
import { sessionWindows } from './windows-session.ts';
import { slidingWindows } from './windows-sliding.ts';

/** What the three kinds of windows build on. */
export interface Windowing {
  readonly rows: WindowRows;
  /** One for each port, with the way to copy its values. */
  readonly folders: readonly (Folder & { readonly copy: Copy })[];
  /** The value of a row that is about to change, if a child needs it. */
  oldOf(cell: Cell<unknown>): unknown;
  /** Writes a window, and emits it unless only final results are wanted. */
  update(cell: Cell<unknown>, key: unknown, window: Window, value: unknown, timestamp: number, old: unknown): void;
}

/** Takes a record into its key's open windows, and says whether there was one. */
export type Take = (port: number, head: StoreKey, key: unknown, value: unknown, timestamp: number) => boolean;

export function windowAggregate(node: WindowNode, context: Context, outlets: Outlets): Emit[] {
  const {
    windows,
    emitsOnClose,
    stores: [spec],
  } = node;
  const { sizeMs = 0, closesAfterMs } = spec.windows as WindowShape;
  const rows = windowRowsOf(context, spec);
  rows.clock.follow(node).closeWhenIdle(windows.idleCloseMs, sizeMs + closesAfterMs);
  if (emitsOnClose) {
    rows.emitOnClose(outlets.emit);
    context.delays.set(node, (time) => Math.min(time, rows.firstOwed));
  }
  const copy = copierFor(spec.value);
  const windowing: Windowing = {
    rows,
    folders: node.folds.map((fold, port) => ({
      ...folderOf(fold, spec),
      copy: copierFor(node.inputValues[port]),
    })),
    oldOf: (cell) => (outlets.needsOld && !emitsOnClose ? copy(cell.value) : undefined),
    update(cell, key, window, value, timestamp, old) {
      rows.write(cell, value, timestamp);
      if (!emitsOnClose) outlets.emit({ key, window }, value, timestamp, old);
    },
  };
  const take = takerOf(node, context, windowing);
  const countLate = lateCounter(context, spec);
  return node.folds.map((_, port): Emit => {
    const emitLate = outlets.other(1 + port);
    return (key, value, timestamp) => {
      if (key === null || (value === null && windows.kind === 'sliding')) return;
      const head = headOf(storeKeyOf(spec.key, key));
      rows.clock.observe(timestamp);
      if (take(port, head, key, value, timestamp)) return;
      countLate();
      emitLate(key, value, timestamp);
    };
  });
}

function takerOf({ windows, stores }: WindowNode, context: Context, windowing: Windowing): Take {
  switch (windows.kind) {
    case 'hopping':
      return hoppingWindows(windows.sizeMs, windows.advanceMs, windowing);
    case 'sliding':
      return slidingWindows(windows.sizeMs, context, stores[1] ?? stores[0], windowing);
    case 'session':
      return sessionWindows(windows.gapMs, windowing);
  }
}

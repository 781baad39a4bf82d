import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import { copierFor, copyData } from '../../model/copy.ts';
import type { Header } from '../../model/record.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { Windowed } from '../../model/window.ts';
import { nearestRowsOf } from '../../plan/graph.ts';
import type { SuppressNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import type { Emit, Lookup, Release } from '../operator.ts';
import { clockOf } from '../time/clock.ts';
import { Timeline } from '../time/timeline.ts';

/** The row that downstream still knows, and then the key's latest update, unless that became a dead letter. */
type Held = readonly [shown: unknown, value?: unknown, headers?: readonly Header[]];

/** Holds each key's latest update back until its window closes, or for a while after the first. */
export function suppress(node: SuppressNode, context: Context, emit: Emit): Emit {
  const { isFinal } = node;
  const [spec] = node.stores;
  const held = context.store<Fields>(spec);
  const timers = new Timeline(context, spec, 't');
  const waits = node.waits.map(({ clock, delayMs }) => ({ clock: clockOf(context, clock), delayMs }));
  const own = isFinal ? undefined : waits[0];
  own?.clock.follow(node).closeWhenIdle(node.idleCloseMs, own.delayMs);

  const release = (id: StoreKey): Release => {
    const cell = held.cell(`r${id}`);
    const { timestamp } = cell;
    const [old, value, headers] = cell.value as Held;
    // If this is skipped, the next update must replace the old row, and not one that never came out.
    held.write(cell, isFinal ? null : [old], timestamp);
    const show: Emit = (...update) => {
      if (!isFinal) held.write(cell, null, 0);
      emit(...update);
    };
    return { emit: show, codecs: node, key: node.key.order.decode(id), value, timestamp, old, headers };
  };
  timers.onDue(
    () => waits.reduce((time, { clock, delayMs }) => Math.min(time, clock.now - delayMs), Number.POSITIVE_INFINITY),
    ({ id }) => release(id),
  );
  const sizeMs = (isFinal && nearestRowsOf(node).windows?.sizeMs) || 0;
  context.delays.set(node, (time) => Math.min(time, timers.firstTime - sizeMs));

  const copy = copierFor(node.value);
  return (key, value, timestamp, old) => {
    const id = storeKeyOf(node.key, key);
    const cell = held.cell(`r${id}`);
    const time = isFinal ? (key as Windowed).window.end : timestamp;
    if (isFinal && value === null) {
      timers.remove(time, id);
      return held.write(cell, null, 0);
    }
    own?.clock.observe(timestamp);
    const [shown, , headers] = (cell.value ?? [isFinal ? null : (old ?? null)]) as Held;
    if (headers === undefined) timers.add(time, id);
    held.write(cell, [shown, copy(value), copyData(context.headers)], timestamp);
  };
}

export function suppressedLookup(node: SuppressNode, context: Context, parent: Lookup): Lookup {
  const held = context.store<Fields>(node.stores[0]);
  const copy = copierFor(node.value);
  return (key, asOf) => {
    const { value: fields, timestamp } = held.cell(`r${storeKeyOf(node.key, key)}`);
    if (fields === null) return parent(key, asOf);
    const [shown] = fields as Held;
    return shown === null ? undefined : { value: copy(shown), timestamp };
  };
}

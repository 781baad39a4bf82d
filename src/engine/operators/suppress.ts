import type { Fields } from '../../model/codecs/internal.ts';
import { copierFor, copyData } from '../../model/copy.ts';
import type { Header } from '../../model/record.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { Windowed } from '../../model/window.ts';
import type { SuppressNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import type { Emit, Lookup } from '../operator.ts';
import { clockOf } from '../time/clock.ts';
import { Timeline } from '../time/timeline.ts';

/** A key's latest update, and the row that downstream still knows. */
type Held = readonly [value: unknown, shown: unknown, headers: readonly Header[]];

/** Holds each key's latest update back until its window closes, or for a while after the first. */
export function suppress(node: SuppressNode, context: Context, emit: Emit): Emit {
  const {
    isFinal,
    delayMs,
    stores: [spec],
  } = node;
  const held = context.store<Fields>(spec);
  const timers = new Timeline(context, spec, 't');
  const clock = clockOf(context, node.clock);
  if (!isFinal) clock.follow(node).closeWhenIdle(node.idleCloseMs, delayMs);
  timers.onDue(
    () => clock.now - delayMs,
    ({ id }) => {
      const cell = held.cell(`r${id}`);
      const [value, old, headers] = cell.value as Held;
      const release = {
        emit,
        codecs: node,
        key: node.key.order.decode(id),
        value,
        timestamp: cell.timestamp,
        old,
        headers,
      };
      held.write(cell, null, 0);
      return release;
    },
  );
  const copy = copierFor(node.value);

  return (key, value, timestamp, old) => {
    const id = storeKeyOf(node.key, key);
    const cell = held.cell(`r${id}`);
    const time = isFinal ? (key as Windowed).window.end : timestamp;
    if (isFinal && value === null) {
      timers.remove(time, id);
      return held.write(cell, null, 0);
    }
    if (!isFinal) clock.observe(timestamp);
    if (cell.value === null) timers.add(time, id);
    const shown = isFinal ? null : cell.value ? cell.value[1] : (old ?? null);
    held.write(cell, [copy(value), shown, copyData(context.headers)], timestamp);
  };
}

export function suppressedLookup(node: SuppressNode, context: Context, parent: Lookup): Lookup {
  const held = context.store<Fields>(node.stores[0]);
  const copy = copierFor(node.value);
  return (key, asOf) => {
    const { value: fields, timestamp } = held.cell(`r${storeKeyOf(node.key, key)}`);
    if (fields === null) return parent(key, asOf);
    return fields[1] === null ? undefined : { value: copy(fields[1]), timestamp };
  };
}

import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import { storeKeyOfText } from '../../model/codecs/store-key.ts';
import { escapeKey, headOf } from '../../model/key-layout.ts';
import { checkKeyLength, storeKeyOf } from '../../model/store-key.ts';
import type { DistinctNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import { callbackError, type Emit, settled } from '../operator.ts';
import { clockOf } from '../time/clock.ts';
import { Timeline } from '../time/timeline.ts';
import { withOwnKey } from './own-key.ts';

/** Remembers an id from its first record on. A repeat does not prolong that, and a record with no id always passes. */
export function distinct(node: DistinctNode, context: Context, emit: Emit): Emit {
  const [spec] = node.stores;
  const seen = context.store<Fields>(spec);
  const clock = clockOf(context, spec.name).follow(node);
  const timers = new Timeline(context, spec, 't');
  timers.onDue(
    () => clock.now - 1,
    ({ id }) => void seen.put(`r${id}`, null),
  );
  const idOf = node.id && withOwnKey(node.id, node.key);

  return (key, value, timestamp) => {
    const given = idOf ? settled(idOf(value, key, context.info(timestamp)), 'distinct()') : '';
    if (given == null || (key === null && !idOf)) return emit(key, value, timestamp);
    if (!['string', 'number', 'bigint'].includes(typeof given)) {
      throw callbackError('distinct()', 'must return the id as text or a number');
    }
    const id = rowIdOf(key === null ? null : storeKeyOf(node.key, key), storeKeyOfText(String(given)));
    clock.observe(timestamp);
    const time = Math.max(timestamp, clock.now);
    // The row's timestamp is its deadline.
    const cell = seen.cell(`r${id}`);
    if (cell.value !== null && time <= cell.timestamp) return;
    if (cell.value !== null) timers.remove(cell.timestamp, id);
    seen.write(cell, [], time + node.withinMs);
    timers.add(time + node.withinMs, id);
    emit(key, value, timestamp);
  };
}

/** A key and an id share the limit on a key's length. */
function rowIdOf(key: StoreKey | null, id: StoreKey): StoreKey {
  checkKeyLength(escapeKey(key ?? '') + id);
  return key === null ? `n${id}` : `k${headOf(key)}${id}`;
}

import type { AnyCodec } from '../../model/codec.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { TableStepNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import { type Emit, type Outlets, settled } from '../operator.ts';
import { materialised } from '../rows/table-rows.ts';
import { withOwnKey } from './own-key.ts';

/** What a filter or a mapper makes of a row. Neither sees a tombstone. */
export function rowMapperOf(node: TableStepNode): (value: unknown, key: unknown) => unknown {
  const { kind, where } = node;
  const callback = withOwnKey(node.callback, node.parents[0]?.key);
  return (value, key) => {
    if (value === null) return null;
    const result = settled(callback(value, key), where);
    if (kind === 'table-map-values' || kind === 'table-group') return result ?? null;
    return Boolean(result) === (kind === 'table-filter') ? value : null;
  };
}

/** A filter passes on a tombstone only if the key was in its result, or if that cannot be known. */
export function tableStep(node: TableStepNode, context: Context, outlets: Outlets): Emit {
  const map = rowMapperOf(node);
  const isFilter = node.kind !== 'table-map-values';
  const emit = materialised(node, context, outlets.emit, isFilter);
  if (node.stores !== undefined) return (key, value, timestamp) => emit(key, map(value, key), timestamp);
  return (key, value, timestamp, old) => {
    const after = map(value, key);
    const wantsOld = outlets.needsOld || (isFilter && after === null);
    const before = wantsOld && old !== undefined ? map(old, key) : undefined;
    if (!isFilter || after !== null || before !== null) emit(key, after, timestamp, before);
  };
}

/** Retracts before it adds, and within one group does both in one record, so that no total dips in between. */
export function tableGroup(node: TableStepNode, emit: Emit): Emit {
  const groupOf = rowMapperOf(node);
  const codec = node.key as AnyCodec;
  return (key, value, timestamp, old) => {
    const [from, to] = [groupOf(old, key), groupOf(value, key)];
    if (from !== null && to !== null && storeKeyOf(codec, from) === storeKeyOf(codec, to)) {
      return emit(to, [value, old], timestamp);
    }
    if (from !== null) emit(from, [null, old], timestamp);
    if (to !== null) emit(to, [value, null], timestamp);
  };
}

import { copierFor } from '../../model/copy.ts';
import { type HeaderChanges, withHeaders } from '../../model/record-info.ts';
import type { SplitNode, StatelessNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import { callbackError, type Emit, type Outlets, settled } from '../operator.ts';
import { withOwnKey } from './own-key.ts';

/** An absent key or value, such as an optional field, is a null. */
export function stateless(node: StatelessNode, context: Context, emit: Emit): Emit {
  const { kind, where } = node;
  const keepsKey = kind !== 'map' && kind !== 'flat-map' && kind !== 'select-key';
  const callback = keepsKey ? withOwnKey(node.callback, node.key) : node.callback;
  const call = (key: unknown, value: unknown, timestamp: number): unknown =>
    settled(callback(value, key, context.info(timestamp)), where);
  switch (kind) {
    case 'filter':
    case 'filter-not': {
      const keeps = kind === 'filter';
      return (key, value, timestamp) => {
        if (Boolean(call(key, value, timestamp)) === keeps) emit(key, value, timestamp);
      };
    }
    case 'map':
      return (key, value, timestamp) => emitPair(call(key, value, timestamp), timestamp, where, emit);
    case 'map-values':
      return (key, value, timestamp) => emit(key, call(key, value, timestamp) ?? null, timestamp);
    case 'select-key':
      return (key, value, timestamp) => emit(call(key, value, timestamp) ?? null, value, timestamp);
    case 'flat-map':
      return (key, value, timestamp) => {
        for (const pair of itemsOf(call(key, value, timestamp), where)) emitPair(pair, timestamp, where, emit);
      };
    case 'flat-map-values': {
      const copyKey = copierFor(node.key);
      return (key, value, timestamp) => {
        for (const item of itemsOf(call(key, value, timestamp), where)) emit(copyKey(key), item ?? null, timestamp);
      };
    }
    case 'peek':
      return (key, value, timestamp) => {
        call(key, value, timestamp);
        emit(key, value, timestamp);
      };
    case 'set-headers':
      return (key, value, timestamp) =>
        emitWithHeaders(context, call(key, value, timestamp) as HeaderChanges, emit, key, value, timestamp);
  }
}

export function split(node: SplitNode, context: Context, outlets: Outlets): Emit {
  const tests = node.tests.map((test) => withOwnKey(test, node.key));
  const branches = [...tests, undefined].map((_, index) => (index === 0 ? outlets.emit : outlets.other(index)));
  return (key, value, timestamp) => {
    const record = context.info(timestamp);
    const index = tests.findIndex((test) => settled(test(value, key, record), 'split()'));
    (branches.at(index) as Emit)(key, value, timestamp);
  };
}

/** The changes hold for what lies downstream of `emit` alone. */
export function emitWithHeaders(
  context: Context,
  changes: HeaderChanges,
  emit: Emit,
  ...record: Parameters<Emit>
): void {
  const { headers } = context;
  context.headers = withHeaders(headers, changes);
  emit(...record);
  context.headers = headers;
}

function emitPair(pair: unknown, timestamp: number, where: string, emit: Emit): void {
  if (typeof pair !== 'object' || pair === null || !('key' in pair && 'value' in pair)) {
    throw callbackError(where, 'must return { key, value }');
  }
  emit(pair.key ?? null, pair.value ?? null, timestamp);
}

/** Text is iterable too, but nobody means its letters. */
function itemsOf(result: unknown, where: string): Iterable<unknown> {
  if (typeof result === 'object' && result !== null && Symbol.iterator in result) return result as Iterable<unknown>;
  throw callbackError(where, 'must return an array or another iterable; an empty one emits nothing');
}

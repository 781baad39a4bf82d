import type { AnyCodec } from '../../model/codec.ts';
import { copierFor, copyData } from '../../model/copy.ts';
import { timeKey } from '../../model/key-layout.ts';
import type { Header } from '../../model/record.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import type { GlobalJoinNode, LookupJoinNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import { type Emit, type Lookup, settled } from '../operator.ts';
import { clockOf } from '../time/clock.ts';
import { Timeline } from '../time/timeline.ts';
import { joinerFor } from './joiner.ts';
import { withOwnKey } from './own-key.ts';

/** Only the stream's records cause output. With a grace period they wait, in time order, for late table updates. */
export function lookupJoin(node: LookupJoinNode, context: Context, lookup: Lookup, emit: Emit): Emit {
  const join = joinBy(node, lookup, emit, (_value, key) => key);
  const [spec] = node.stores ?? [];
  if (spec === undefined) return join;
  const codecs = { key: node.key, value: node.inputValue };
  const clock = clockOf(context, spec.name).follow(node).closeWhenIdle(node.idleCloseMs, node.graceMs);
  const serial = context.registers.get(`serial:${spec.name}`, 0);
  const waiting = new Timeline(context, spec, 't');
  waiting.onDue(
    () => clock.now - node.graceMs,
    ({ time: timestamp, fields: [key, value, headers] }) => {
      return { emit: join, codecs, key, value, timestamp, headers: headers as Header[] };
    },
  );
  context.delays.set(node, (time) => Math.min(time, waiting.firstTime));
  const [copyKey, copyValue] = [copierFor(codecs.key), copierFor(codecs.value)];
  return (key, value, timestamp) => {
    if (value === null || key === null) return join(key, value, timestamp);
    // Refused here, a key's dead letter is its own record.
    storeKeyOf(node.key as AnyCodec, key);
    clock.observe(timestamp);
    waiting.add(timestamp, timeKey(serial.value++), [copyKey(key), copyValue(value), copyData(context.headers)]);
  };
}

export function globalJoin(node: GlobalJoinNode, lookup: Lookup, emit: Emit): Emit {
  const foreignKey = withOwnKey(node.foreignKey, node.key);
  return joinBy(node, lookup, emit, (value, key) => settled(foreignKey(value, key), 'a global join') ?? null);
}

function joinBy(
  node: LookupJoinNode | GlobalJoinNode,
  lookup: Lookup,
  emit: Emit,
  tableKeyOf: (value: unknown, key: unknown) => unknown,
): Emit {
  const join = joinerFor(node);
  return (key, value, timestamp) => {
    if (value === null) return;
    const tableKey = tableKeyOf(value, key);
    const row = tableKey === null ? undefined : lookup(tableKey, timestamp);
    if (row !== undefined || node.join === 'left') emit(key, join(value, row?.value ?? null, key), timestamp);
  };
}

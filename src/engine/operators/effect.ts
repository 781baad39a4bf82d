import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import { copierFor, copyData } from '../../model/copy.ts';
import { messageOf, StillwellError } from '../../model/errors.ts';
import { timeKey } from '../../model/key-layout.ts';
import type { Payload } from '../../model/payload.ts';
import type { Header, Row } from '../../model/record.ts';
import { type Place, RecordInfo } from '../../model/record-info.ts';
import type { EffectNode } from '../../plan/nodes.ts';
import type { Context } from '../context.ts';
import { rejectRelease } from '../faults.ts';
import type { Emit } from '../operator.ts';

type Queued = readonly [key: unknown, value: unknown, headers: readonly Header[], place: Place];

export interface Call {
  readonly key: unknown;
  readonly value: unknown;
  readonly record: RecordInfo;
}

/** Whoever makes the calls reads them from the committed rows of the effect's store, in key order. */
export function callOf({ stores: [spec] }: EffectNode, row: Row): Call {
  const [key, value, headers, place] = spec.value.restore(row.value as Payload) as Queued;
  return { key, value, record: new RecordInfo(place, row.timestamp, headers) };
}

export function effectError({ stores: [{ name }] }: EffectNode, attempts: number, cause: unknown): StillwellError {
  return new StillwellError(
    'CALLBACK_FAILED',
    `effect ${name} failed at attempt ${attempts}, its last: ${messageOf(cause)}`,
    { cause },
  );
}

/** The calls that have been made, until a savepoint has taken them off the queue. */
export function outcomesOf(context: Context, node: EffectNode): { id: StoreKey; error?: StillwellError | undefined }[] {
  return context.shared('outcomes', node.stores[0].name, () => []);
}

/** Only queues a call, so that it commits with everything else. A full queue holds the task's input up. */
export function effect(node: EffectNode, context: Context): Emit {
  const [spec] = node.stores;
  const queue = context.store<Fields>(spec);
  const serial = context.registers.get(`serial:${spec.name}`, 0);
  const pending = context.registers.get(`pending:${spec.name}`, 0);
  context.gates.push(() => pending.value >= node.pendingMax);

  const outcomes = outcomesOf(context, node);
  let taken = 0;
  context.saveables.push({
    save: () => {
      outcomes.splice(0, taken);
      taken = 0;
    },
    rollback: () => {
      taken = 0;
    },
  });
  context.chores.push({
    owner: spec.name,
    isDue: () => taken < outcomes.length,
    step(): undefined {
      const { id, error } = outcomes[taken++] as (typeof outcomes)[number];
      const cell = queue.cell(id);
      const [key, value, headers] = cell.value as Queued;
      if (error)
        rejectRelease(context, spec.name, { codecs: node, key, value, headers, timestamp: cell.timestamp }, error);
      queue.write(cell, null, 0);
      pending.value--;
    },
  });

  const [copyKey, copyValue] = [copierFor(node.key), copierFor(node.value)];
  return (key, value, timestamp) => {
    const call = [copyKey(key), copyValue(value), copyData(context.headers), context.place];
    queue.put(timeKey(serial.value++), call, timestamp);
    pending.value++;
  };
}

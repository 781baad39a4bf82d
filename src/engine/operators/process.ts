import { copierFor } from '../../model/copy.ts';
import type { Forwarded, ProcessorContext } from '../../model/processor.ts';
import { checkTimestamp } from '../../model/timestamp.ts';
import type { ProcessNode } from '../../plan/nodes.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import type { Context } from '../context.ts';
import { callbackError, type Emit } from '../operator.ts';
import { type Clock, clockOf } from '../time/clock.ts';
import { withOwnKey } from './own-key.ts';
import { ProcessorCall } from './processor-call.ts';
import { addSchedules } from './processor-schedules.ts';
import { processorStore } from './processor-stores.ts';
import { emitWithHeaders } from './stateless.ts';

type StreamTime = Pick<Clock, 'now' | 'observe'>;

/** Runs the user's own code over its own stores: for each record, and on its schedules. */
export function process(node: ProcessNode, context: Context, emit: Emit): Emit {
  const where = node.kind === 'process' ? 'process()' : 'processValues()';
  const clock =
    node.name === undefined ? timeOfThisRun(context) : clockOf(context, `${node.name}:processor`).follow(node);
  const windowClocks = node.stores.flatMap(({ windows }) =>
    windows ? clockOf(context, windows.clock).follow(node) : [],
  );
  const call = new ProcessorCall(where);
  const stores = Object.fromEntries(
    node.storeNames.map((name, at) => [name, processorStore(context, node.stores[at] as StoreSpec, call)]),
  );

  // What it will do to timestamps cannot be known, so marks take it to go on as it last did.
  const shift = context.registers.get(`shift:${node.name ?? context.setup.subtopology.nodes.indexOf(node)}`, 0);
  context.delays.set(node, (time) => time + shift.value);
  const [copyKey, copyValue] = [copierFor(node.key), copierFor(node.value)];
  const forward = (record: Forwarded<unknown, unknown>): void =>
    call.forward((from) => {
      if (typeof record !== 'object' || record === null || !('value' in record)) {
        throw callbackError(where, 'must forward { key, value }');
      }
      const key = copyKey(node.kind === 'process' && 'key' in record ? (record.key ?? null) : from.key);
      const timestamp = checkTimestamp(record.timestamp ?? from.timestamp);
      shift.value = timestamp - from.timestamp;
      const value = copyValue(record.value ?? null);
      if (record.headers) emitWithHeaders(context, record.headers, emit, key, value, timestamp);
      else emit(key, value, timestamp);
    });
  const contextAt = (timestamp: number): ProcessorContext<unknown, unknown, unknown> => ({
    stores,
    record: context.info(timestamp),
    streamTime: clock.now,
    wallClockTime: context.nowMs,
    forward,
  });

  addSchedules(
    node,
    context,
    () => clock.now,
    ({ run }, timestamp) => call.run({ key: null, timestamp }, () => run(timestamp, contextAt(timestamp))),
  );
  const onRecord = withOwnKey(node.process, node.parents[0]?.key);
  return (key, value, timestamp) => {
    clock.observe(timestamp);
    for (const windowClock of windowClocks) windowClock.observe(timestamp);
    call.run({ key, timestamp }, () => onRecord(value, key, contextAt(timestamp)));
  };
}

/** A processor that keeps nothing has no name to keep its time under. */
function timeOfThisRun({ saveables }: Context): StreamTime {
  let saved = -1;
  const time = {
    now: saved,
    observe(timestamp: number): void {
      time.now = Math.max(time.now, timestamp);
    },
    save(): void {
      saved = time.now;
    },
    rollback(): void {
      time.now = saved;
    },
  };
  saveables.push(time);
  return time;
}

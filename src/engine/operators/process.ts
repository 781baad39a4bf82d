import { copierFor } from '../../model/copy.ts';
import type { Forwarded, ProcessorContext } from '../../model/processor.ts';
import { checkTimestamp } from '../../model/timestamp.ts';
import type { ProcessNode, Schedule } from '../../plan/nodes.ts';
import type { StoreSpec } from '../../plan/stores.ts';
import type { Context } from '../context.ts';
import { callbackError, type Emit, settled } from '../operator.ts';
import { clockOf } from '../time/clock.ts';
import { processorStore } from './processor-stores.ts';
import { emitWithHeaders } from './stateless.ts';

/** Runs the user's own code over its own stores: for each record, and on its schedules. */
export function process(node: ProcessNode, context: Context, emit: Emit): Emit {
  const where = node.kind === 'process' ? 'process()' : 'processValues()';
  // A processor that keeps nothing has no name to keep its time under, and makes do with that of this run.
  const clock = node.name === undefined ? undefined : clockOf(context, `${node.name}:processor`).follow(node);
  const windowClocks = node.stores.flatMap(({ windows }) =>
    windows ? clockOf(context, windows.clock).follow(node) : [],
  );
  const [copyKey, copyValue] = [copierFor(node.key), copierFor(node.value)];
  let seen = -1;
  /** Undefined between calls, so that a kept context cannot write outside a commit. */
  let current: { readonly key: unknown; readonly timestamp: number } | undefined;
  const during = (): NonNullable<typeof current> => {
    if (current === undefined) throw callbackError(where, 'used its context after it had returned');
    return current;
  };

  const stores = Object.fromEntries(
    node.storeNames.map((name, at) => [
      name,
      processorStore(context, node.stores[at] as StoreSpec, () => during().timestamp),
    ]),
  );
  const forward = (record: Forwarded<unknown, unknown>): void => {
    const from = during();
    if (typeof record !== 'object' || record === null || !('value' in record)) {
      throw callbackError(where, 'must forward { key, value }');
    }
    const key = copyKey(node.kind === 'process' && 'key' in record ? (record.key ?? null) : from.key);
    const timestamp = checkTimestamp(record.timestamp ?? from.timestamp);
    const value = copyValue(record.value ?? null);
    if (record.headers) emitWithHeaders(context, record.headers, emit, key, value, timestamp);
    else emit(key, value, timestamp);
  };
  const call = (
    key: unknown,
    timestamp: number,
    run: (given: ProcessorContext<unknown, unknown, unknown>) => unknown,
  ): void => {
    const outer = current;
    current = { key, timestamp };
    let failure: { readonly thrown: unknown } | undefined;
    try {
      const given = {
        stores,
        record: context.info(timestamp),
        streamTime: clock?.now ?? seen,
        wallClockTime: context.nowMs,
        forward(record: Forwarded<unknown, unknown>): void {
          try {
            forward(record);
          } catch (thrown) {
            failure ??= { thrown };
            throw thrown;
          }
        },
      };
      settled(run(given), where);
    } finally {
      current = outer;
    }
    // What failed downstream may have done half its work, so catching the error does not undo the failure.
    if (failure) throw failure.thrown;
  };

  const addSchedule = ({ everyMs, by, run }: Schedule, index: number): void => {
    const isByWall = by === 'wall-clock';
    const now = (): number => (isByWall ? context.nowMs : (clock?.now ?? -1));
    const next = context.registers.get(
      `schedule:${node.name}:${index}:${by}:${everyMs}`,
      isByWall ? now() + everyMs : 0,
    );
    const punctuate: Emit = (key, _value, time) => call(key, time, (given) => run(time, given));
    context.chores.push({
      owner: node.name as string,
      ...(isByWall && { wakeAtMs: () => next.value }),
      isDue: () => now() >= next.value,
      step() {
        // Runs that were missed are not made up.
        next.value += (Math.floor((now() - next.value) / everyMs) + 1) * everyMs;
        return { emit: punctuate, codecs: node, key: null, value: null, timestamp: now() };
      },
    });
  };
  node.schedules.forEach(addSchedule);

  return (key, value, timestamp) => {
    seen = Math.max(seen, timestamp);
    clock?.observe(timestamp);
    for (const windowClock of windowClocks) windowClock.observe(timestamp);
    call(key, timestamp, (given) => node.process(value, key, given));
  };
}

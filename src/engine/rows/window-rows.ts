import type { StoreKey } from '../../model/codec.ts';
import { timeAt, timeKeyBytes } from '../../model/key-layout.ts';
import type { StoreSpec, WindowShape } from '../../plan/stores.ts';
import type { Cell, OpenStore } from '../../state/open-store.ts';
import type { Register } from '../checkpoint.ts';
import type { Context } from '../context.ts';
import type { Emit } from '../operator.ts';
import { type Clock, clockOf } from '../time/clock.ts';
import { Timeline } from '../time/timeline.ts';

export function windowRowsOf(context: Context, spec: StoreSpec): WindowRows {
  return context.shared('rows', spec.name, () => new WindowRows(context, spec));
}

/** The time that a window's key ends in, and that its timer goes by: its start, or a session's end. */
export function lastTimeOf(key: StoreKey): number {
  return timeAt(key, key.length - timeKeyBytes);
}

/** Windows, each with one timer: for its close while a final result is owed, and then for its expiry. */
export class WindowRows {
  readonly store: OpenStore<unknown>;
  readonly clock: Clock;
  readonly #spec: StoreSpec;
  readonly #shape: WindowShape;
  readonly #closing: Timeline;
  readonly #expiring: Timeline;
  readonly #latest: Register;
  #emitFinal: Emit | undefined;

  constructor(context: Context, spec: StoreSpec) {
    this.#spec = spec;
    this.#shape = spec.windows as WindowShape;
    this.store = context.store(spec);
    this.clock = clockOf(context, this.#shape.clock);
    this.#latest = context.registers.get(`latest-window:${spec.name}`, -1);
    this.#closing = new Timeline(context, spec.aside as StoreSpec, 'c', spec.name);
    this.#expiring = new Timeline(context, spec.aside as StoreSpec, 'e', spec.name);
    // This one runs even with no final results to emit, since an earlier version of the app may have left timers.
    this.#closing.onDue(
      () => this.closedUpTo,
      ({ time, id }) => {
        this.#expiring.add(time, id);
        const emit = this.#emitFinal;
        const { value, timestamp } = this.store.cell(id);
        const codecs = { key: spec.rowKey, value: spec.value };
        return emit && { emit, codecs, key: this.keyOf(id), value, timestamp, old: null };
      },
    );
    this.#expiring.onDue(
      () => this.expiredUpTo,
      ({ time, id }) => void this.store.put(id, null, time),
    );
  }

  /** The last start, or for sessions the last end, that is closed. */
  get closedUpTo(): number {
    return this.clock.now - this.#shape.closesAfterMs - (this.#shape.sizeMs ?? 0);
  }

  /** The last start, or for sessions the last end, that is past its retention. */
  get expiredUpTo(): number {
    return Math.min(Math.min(this.#latest.value, this.clock.now) - this.#shape.retentionMs, this.closedUpTo);
  }

  /** No final result that is still owed has an earlier timestamp. */
  get firstOwed(): number {
    return this.#closing.firstTime;
  }

  emitOnClose(emit: Emit): void {
    this.#emitFinal = emit;
  }

  keyOf(row: StoreKey): unknown {
    return this.#spec.rowKey.order.decode(row);
  }

  write(cell: Cell<unknown>, value: unknown, timestamp: number): void {
    if ((cell.value === null) !== (value === null)) this.#setTimer(cell.key, value !== null);
    this.store.write(cell, value, timestamp);
  }

  #setTimer(key: StoreKey, exists: boolean): void {
    const time = lastTimeOf(key);
    if (exists) {
      (this.#emitFinal ? this.#closing : this.#expiring).add(time, key);
      this.#latest.value = Math.max(this.#latest.value, time);
      return;
    }
    if (this.#closing.firstTime <= time) this.#closing.remove(time, key);
    if (this.#expiring.firstTime <= time) this.#expiring.remove(time, key);
  }
}

import type { StoreKey } from '../../model/codec.ts';
import type { Fields } from '../../model/codecs/internal.ts';
import { storeKeyOf } from '../../model/store-key.ts';
import { checkTimestamp, timestampMax } from '../../model/timestamp.ts';
import type { Node } from '../../plan/nodes.ts';
import type { Expiry, StoreSpec } from '../../plan/stores.ts';
import type { Cell, OpenStore } from '../../state/open-store.ts';
import type { Context } from '../context.ts';
import { type Emit, type Release, settled } from '../operator.ts';
import { type Clock, clockOf } from '../time/clock.ts';
import { Timeline } from '../time/timeline.ts';
import type { TableRows } from './table-rows.ts';

/** When a row expires, and when its timer is set for. */
type Deadline = readonly [deadline: number, timerAt: number];

export function expiringRowsOf(context: Context, spec: StoreSpec): ExpiringRows {
  return context.shared('rows', spec.name, () => new ExpiringRows(context, spec));
}

/** Rows with a deadline each. A later deadline leaves the timer alone until it fires, so a hot key moves none. */
export class ExpiringRows implements TableRows {
  readonly #context: Context;
  readonly #spec: StoreSpec;
  readonly #expiry: Expiry;
  readonly #rows: OpenStore<unknown>;
  readonly #deadlines: OpenStore<Fields>;
  readonly #timers: Timeline;
  /** Undefined by the wall clock. */
  readonly #clock: Clock | undefined;
  #emit: Emit = () => {};

  constructor(context: Context, spec: StoreSpec) {
    this.#context = context;
    this.#spec = spec;
    this.#expiry = spec.expiry as Expiry;
    this.#rows = context.store(spec);
    this.#deadlines = context.store(spec.aside as StoreSpec);
    this.#timers = new Timeline(context, spec.aside as StoreSpec, 't', spec.name);
    this.#clock = this.#expiry.by === 'event-time' ? clockOf(context, spec.name) : undefined;
  }

  ownedBy(node: Node, emit: Emit): this {
    this.#emit = emit;
    this.#clock?.follow(node);
    const wakeAtMs = this.#clock ? undefined : (): number => this.#timers.firstTime;
    this.#timers.onDue(
      () => this.#now,
      ({ id }) => this.#onTimer(id),
      wakeAtMs,
    );
    return this;
  }

  /** Whether a row is past its deadline, though its timer may not have fired. */
  hasExpired(key: StoreKey, asOf = -1): boolean {
    const deadline = this.#deadlineOf(key).value?.[0] as number | undefined;
    return deadline !== undefined && deadline <= (this.#clock ? Math.max(this.#now, asOf) : this.#now);
  }

  cell(key: unknown, timestamp: number): Cell<unknown> {
    const storeKey = storeKeyOf(this.#spec.key, key);
    this.#clock?.observe(timestamp);
    if (this.hasExpired(storeKey, timestamp)) {
      const gone = this.#expire(storeKey);
      this.#emit(gone.key, null, gone.timestamp, gone.old);
    }
    return this.#rows.cell(storeKey);
  }

  write(cell: Cell<unknown>, key: unknown, value: unknown, timestamp: number): void {
    const nowMs = this.#clock ? timestamp : this.#context.nowMs;
    const given = value === null ? null : settled(this.#expiry.deadline(value, key, nowMs), 'expiry');
    this.#rows.write(cell, value, timestamp);
    const deadline = typeof given === 'number' ? Math.min(given, timestampMax) : given;
    this.#arm(cell.key, deadline == null ? null : checkTimestamp(deadline, "the row's expiry time"));
  }

  get #now(): number {
    return this.#clock?.now ?? this.#context.nowMs;
  }

  #deadlineOf(key: StoreKey): Cell<Fields> {
    return this.#deadlines.cell(`d${key}`);
  }

  #arm(key: StoreKey, deadline: number | null): void {
    const cell = this.#deadlineOf(key);
    let timerAt = (cell.value as Deadline | null)?.[1];
    if (timerAt !== undefined && (deadline === null || deadline < timerAt)) {
      this.#timers.remove(timerAt, key);
      timerAt = undefined;
    }
    if (deadline !== null && timerAt === undefined) this.#timers.add(deadline, key);
    this.#deadlines.write(cell, deadline === null ? null : [deadline, timerAt ?? deadline], 0);
  }

  #onTimer(key: StoreKey): Release | undefined {
    const cell = this.#deadlineOf(key);
    const [deadline, timerAt] = cell.value as Deadline;
    if (deadline === timerAt) return this.#expire(key);
    this.#timers.add(deadline, key);
    this.#deadlines.write(cell, [deadline, deadline], 0);
    return undefined;
  }

  #expire(key: StoreKey): Release {
    const cell = this.#rows.cell(key);
    const old = cell.value;
    // A wall-clock time on the tombstone would move the stream time of what lies downstream.
    const timestamp = this.#clock ? (this.#deadlineOf(key).value as Deadline)[0] : cell.timestamp;
    this.#rows.write(cell, null, timestamp);
    this.#arm(key, null);
    const codecs = this.#spec;
    return { emit: this.#emit, codecs, key: codecs.key.order.decode(key), value: null, timestamp, old };
  }
}

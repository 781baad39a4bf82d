import { DataError, messageOf, StillwellError } from '../model/errors.ts';
import type { LogRecord } from '../model/record.ts';
import { describeRefusal } from '../model/store-key.ts';
import { checkTimestamp } from '../model/timestamp.ts';
import type { Callback } from '../plan/nodes.ts';
import type { InputPlan, SourcePlan } from '../plan/plan.ts';
import { InputQueue } from './input-queue.ts';
import type { Emit } from './operator.ts';

/** One of a task's inputs, with its next record decoded, so that the task can compare timestamps. */
export class Input {
  readonly plan: InputPlan;
  readonly queue: InputQueue;
  readonly emit: Emit;
  readonly #source: SourcePlan | undefined;
  readonly #timestampOf: Callback<number> | undefined;
  record: LogRecord | undefined;
  key: unknown;
  value: unknown;
  timestamp = 0;
  /** Why `record` cannot be processed. */
  fault: StillwellError | undefined;

  constructor(plan: InputPlan, offset: number, emit: Emit) {
    this.plan = plan;
    this.queue = new InputQueue(offset);
    this.emit = emit;
    this.#source = plan.role === 'source' && plan.node.kind === 'source' ? plan.node.source : undefined;
    this.#timestampOf = this.#source?.timestamp;
  }

  /** Whether there is a next record. */
  peek(): boolean {
    if (this.record !== undefined) return true;
    this.record = this.queue.next();
    if (this.record === undefined) return false;
    this.fault = this.#decode(this.record);
    // A faulty record has no time to wait for.
    if (this.fault !== undefined) this.timestamp = -1;
    return true;
  }

  /** Whether the log has records for it that have not been fetched. */
  get isAwaited(): boolean {
    return this.queue.fetchOffset < this.queue.stableEnd;
  }

  pass(record: LogRecord): void {
    this.queue.offset = record.offset + 1;
    this.record = undefined;
  }

  rollback(): void {
    this.queue.rollback();
    this.record = undefined;
  }

  #decode({ key, value, timestamp }: LogRecord): StillwellError | undefined {
    const { plan } = this;
    const source = this.#source;
    let part: 'key' | 'value' = 'key';
    try {
      // The app checked what is on its own topics when it wrote them.
      this.key = key && (source ? plan.key.decode(key) : plan.key.restore(key));
      part = 'value';
      this.value = value && (source ? plan.value.decode(value) : plan.value.restore(value));
      if (this.value === null && source?.kind === 'stream' && !plan.value.nullable) {
        throw new DataError('is null; to accept that, wrap its codec in codec.nullable()');
      }
    } catch (cause) {
      const reason = cause instanceof DataError ? describeRefusal(part, cause) : `the ${part}: ${messageOf(cause)}`;
      return new StillwellError('INVALID_DATA', reason, { cause });
    }
    try {
      const hasOwnTime = this.#timestampOf !== undefined && this.value !== null;
      this.timestamp = checkTimestamp(hasOwnTime ? this.#timestampOf?.(this.value, this.key) : timestamp);
      return undefined;
    } catch (cause) {
      return new StillwellError('INVALID_TIMESTAMP', messageOf(cause), { cause });
    }
  }
}

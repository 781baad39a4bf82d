import type { PartitionBatches, TopicInfo } from '../log/log.ts';
import type { StillwellError } from '../model/errors.ts';
import { type LogRecord, noHeaders, type Row } from '../model/record.ts';
import type { ErrorPolicy, Plan, StorePlan, Subtopology } from '../plan/plan.ts';
import { OpenStore } from '../state/open-store.ts';
import type { Entry, RowSource } from '../state/row-source.ts';
import { type Checkpoint, Registers } from './checkpoint.ts';
import { headersOf, placeOf, sendHome } from './detour.ts';
import { asRecordError, type Fault, policyFor, stoppedAt, writeDeadLetter } from './faults.ts';
import { Input } from './input.ts';
import type { Context, Emit } from './operator.ts';
import { Outbox } from './outbox.ts';
import { type Counts, Tally } from './tally.ts';
import { wire } from './wiring.ts';

export interface TaskSetup {
  readonly plan: Plan;
  readonly subtopology: Subtopology;
  readonly partition: number;
  readonly topics: ReadonlyMap<string, TopicInfo>;
  readonly checkpoint: Checkpoint;
  /** Each store's committed rows, by name. */
  readonly committed: ReadonlyMap<string, RowSource>;
}

/** What one commit takes from one task. */
export interface Batch {
  /** Outputs, dead letters and changelog records. */
  readonly writes: readonly PartitionBatches[];
  /** The changed rows of each store, by name. */
  readonly rows: ReadonlyMap<string, readonly Entry<Row>[]>;
  readonly checkpoint: Checkpoint;
  readonly counts: Counts;
}

/** Faults come in runs, so care outlasts one by this many records. */
const carefulRecordsMin = 256;
/** Room for a changelog record's framing, and for its key's other form. */
const changelogSlackBytes = 1024;

/**
 * One sub-topology on one partition. It does no I/O and reads no clock.
 *
 * It normally makes one savepoint per commit. When a step fails, it rolls back and replays with a savepoint after
 * each record, which finds the culprit and leaves none of its effects.
 */
export class Task {
  readonly inputs: readonly Input[];
  readonly stores: ReadonlyMap<StorePlan, OpenStore<unknown>>;
  readonly #plan: Plan;
  readonly #partition: number;
  readonly #outbox: Outbox;
  readonly #context: Context;
  readonly #registers: Registers;
  readonly #tally = new Tally();
  /** What a savepoint covers, beside the inputs. */
  readonly #parts: readonly { save(): void; rollback(): void }[];
  #unsavedRecords = 0;
  #carefulRecords = 0;
  #nowMs = 0;
  #sealedOffsets: ReadonlyMap<string, number> | undefined;
  /** Why it goes no further. What came before the culprit still commits. */
  stopped: StillwellError | undefined;

  constructor({ plan, subtopology, partition, topics, checkpoint, committed }: TaskSetup) {
    this.#plan = plan;
    this.#partition = partition;
    this.#outbox = new Outbox(topics, partition);
    this.#registers = new Registers(checkpoint.registers);
    this.stores = new Map(
      subtopology.stores.map((store) => {
        const rowBytesMax = (topics.get(store.changelog) as TopicInfo).batchBytesMax - changelogSlackBytes;
        return [store, new OpenStore({ ...store, rowBytesMax }, committed.get(store.name) as RowSource)];
      }),
    );
    this.#context = {
      appId: plan.appId,
      outbox: this.#outbox,
      headers: noHeaders,
      store: <V>({ name }: { name: string }) => this.stores.get(plan.stores.get(name) as StorePlan) as OpenStore<V>,
    };
    const receivers = wire(subtopology.nodes, this.#context);
    this.inputs = subtopology.inputs.map(
      (input) => new Input(input, checkpoint.offsets.get(input.topic) ?? 0, receivers.get(input.node) as Emit),
    );
    this.#parts = [...this.stores.values(), this.#outbox, this.#registers, this.#tally];
  }

  /** An estimate of the memory that sealing would let go of. */
  get openBytes(): number {
    let bytes = this.#outbox.bytes;
    for (const store of this.stores.values()) bytes += store.openBytes;
    for (const { queue } of this.inputs) bytes += queue.retainedBytes;
    return bytes;
  }

  /** Whether `seal` would give anything new. A task's first batch records where it starts. */
  get hasWork(): boolean {
    const sealed = this.#sealedOffsets;
    return sealed === undefined || this.inputs.some(({ plan, queue }) => queue.offset !== sealed.get(plan.topic));
  }

  /** Sets a register from outside, for the next batch. */
  note(name: string, value: number): void {
    this.#registers.fix(name, value);
    this.#sealedOffsets = undefined;
  }

  /** Processes up to `recordsMax` records, and says how many. */
  run(recordsMax: number, nowMs: number): number {
    this.#nowMs = nowMs;
    let count = 0;
    for (; count < recordsMax && this.stopped === undefined; count++) {
      const input = this.#oldest();
      if (input === undefined) break;
      this.#step(input, input.record as LogRecord);
    }
    return count;
  }

  seal(): Batch {
    this.#trySave();
    const rows = new Map<string, Entry<Row>[]>();
    for (const [{ name, key, changelog }, store] of this.stores) {
      const changed = store.seal();
      const topic = this.#outbox.topic(changelog);
      for (const [storeKey, { value, timestamp }] of changed) {
        topic.append(this.#partition, key.encodeKey(key.order.decode(storeKey)), value, timestamp, noHeaders);
      }
      rows.set(name, changed);
    }
    const offsets = new Map(this.inputs.map(({ plan, queue }) => [plan.topic, queue.offset]));
    this.#sealedOffsets = offsets;
    const checkpoint = { offsets, registers: this.#registers.snapshot() };
    return { writes: this.#outbox.take(), rows, checkpoint, counts: this.#tally.take() };
  }

  /** The input with the oldest next record; none while another input's next record is on its way. */
  #oldest(): Input | undefined {
    let oldest: Input | undefined;
    let isAwaiting = false;
    for (const input of this.inputs) {
      if (!input.peek()) isAwaiting ||= input.isAwaited;
      else if (oldest === undefined || input.timestamp < oldest.timestamp) oldest = input;
    }
    return isAwaiting ? undefined : oldest;
  }

  #step(input: Input, record: LogRecord): void {
    if (input.fault !== undefined) {
      this.#reject(input, record, input.fault, input.plan.onError);
      return;
    }
    const isCareful = this.#carefulRecords > 0;
    this.#unsavedRecords++;
    try {
      this.#context.headers = headersOf(input, record);
      if (sendHome(input, record, this.#partition, this.#outbox)) this.#tally.detoured++;
      else input.emit(input.key, input.value, input.timestamp);
      if (isCareful) this.#encode();
    } catch (thrown) {
      const error = asRecordError(thrown);
      this.#rollback(!isCareful);
      if (isCareful)
        this.#reject(input, record, error, policyFor(error, input.plan.onError, this.#plan.onCallbackError));
      return;
    }
    this.#pass(input, record);
  }

  #pass(input: Input, record: LogRecord): void {
    input.pass(record);
    if (this.#carefulRecords === 0) return;
    this.#carefulRecords--;
    this.#save();
  }

  #reject(input: Input, record: LogRecord, error: StillwellError, policy: ErrorPolicy): void {
    const fault: Fault = { place: placeOf(input, record, this.#partition), error };
    if (policy === 'stop') {
      // An earlier record may have left a value that cannot be written, and is then the one to stop at.
      if (this.#trySave()) this.stopped = stoppedAt(fault);
      return;
    }
    try {
      const original = { ...record, headers: headersOf(input, record) };
      const { deadLetters } = this.#plan.topics;
      // One that came from there is kept already, and would go round for ever.
      if (fault.place.topic !== deadLetters)
        writeDeadLetter(this.#outbox.topic(deadLetters), original, fault, this.#nowMs);
    } catch (thrown) {
      this.#reject(input, record, asRecordError(thrown), 'stop');
      return;
    }
    this.#tally.addDeadLetter(fault);
    this.#unsavedRecords++;
    this.#pass(input, record);
  }

  #trySave(): boolean {
    try {
      this.#encode();
    } catch (thrown) {
      asRecordError(thrown);
      this.#rollback(true);
      return false;
    }
    this.#save();
    return true;
  }

  #encode(): void {
    for (const store of this.stores.values()) store.encode();
  }

  #save(): void {
    for (const part of this.#parts) part.save();
    for (const { queue } of this.inputs) queue.save();
    this.#unsavedRecords = 0;
  }

  /** In careful mode no input has moved since the savepoint, so none need be read again. */
  #rollback(rewindsInputs: boolean): void {
    for (const part of this.#parts) part.rollback();
    if (rewindsInputs) for (const input of this.inputs) input.rollback();
    this.#carefulRecords = Math.max(this.#carefulRecords, this.#unsavedRecords + carefulRecordsMin);
    this.#unsavedRecords = 0;
  }
}

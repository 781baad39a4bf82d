import { setMaxListeners } from 'node:events';
import { type Checkpoint, shownOffsets } from '../engine/checkpoint.ts';
import { type Batch, Task } from '../engine/task.ts';
import type { Reader } from '../log/log.ts';
import { StillwellError } from '../model/errors.ts';
import { formatPosition } from '../model/position.ts';
import { type PartitionOffset, partitionId } from '../model/record.ts';
import type { StorePlan, Subtopology } from '../plan/plan.ts';
import type { Replica } from '../state/replica.ts';
import type { RowSource } from '../state/row-source.ts';
import { readCheckpoint } from './checkpoints.ts';
import type { Environment } from './environment.ts';
import { outlast, unlessAborted } from './patience.ts';
import { mayHaveMissedDeletes, openReplica, replay } from './restore.ts';
import { checkShapes, noteShapes } from './store-shapes.ts';

export interface TaskHooks {
  readonly restoreReader: Reader;
  readonly room: () => Promise<void>;
  /** The global tables, by name. */
  readonly globals: ReadonlyMap<string, RowSource>;
  /** The task has caught up with its changelogs. `signal` aborts when this run of it ends. */
  readonly onRunning: (hosted: HostedTask, task: Task, signal: AbortSignal) => void;
}

/** Each upstream task writes a mark to every partition, so their number grows with the square of the count. */
const markIntervalMs = 1000;
const ended = new StillwellError('CLOSED', 'the task has ended');

/** A task on this instance: its committed state, which queries read, and the engine that runs ahead of it. */
export class HostedTask {
  readonly id: string;
  readonly subtopology: Subtopology;
  readonly partition: number;
  readonly replicas = new Map<StorePlan, Replica>();
  /** The stores that have worked through the input that preceded them, so that a miss means something. */
  readonly caughtUp = new Set<StorePlan>();
  readonly #env: Environment;
  readonly #hooks: TaskHooks;
  #run = new AbortController();
  #restored: Promise<void> = Promise.resolve();
  #position: string | undefined;
  /** The changelog offsets that a restore runs between. */
  restoring = new Map<StorePlan, { readonly from: number; readonly end: number }>();
  /** Undefined while it restores, and while a commit is in doubt. */
  task: Task | undefined;
  /** Undefined until it has caught up with its changelogs once. */
  published: Checkpoint | undefined;
  /** `releasing` still commits and answers, but takes no more input. */
  tenure: 'held' | 'releasing' | 'closing' = 'held';

  constructor(env: Environment, hooks: TaskHooks, id: string, whole: Subtopology, partition: number) {
    this.id = id;
    this.partition = partition;
    // Inputs that share no state may differ in their counts.
    this.subtopology = {
      ...whole,
      inputs: whole.inputs.filter(({ topic }) => partition < env.layout.topic(topic).partitions),
    };
    this.#env = env;
    this.#hooks = hooks;
  }

  /** The input that its committed state reflects, as a token. */
  get position(): string {
    this.#position ??= formatPosition(this.#env.log.id, this.offsetsOf(this.published));
    return this.#position;
  }

  offsetsOf(checkpoint: Checkpoint | undefined): PartitionOffset[] {
    return [...(checkpoint ? shownOffsets(checkpoint) : [])].map(([topic, offset]) => ({
      topic,
      partition: this.partition,
      offset,
    }));
  }

  /** The first of its own offsets among these that its committed state has not passed. */
  firstUnmet(offsets: readonly PartitionOffset[]): PartitionOffset | undefined {
    const shown = this.published && shownOffsets(this.published);
    return offsets.find(
      ({ topic, partition, offset }) => partition === this.partition && (shown?.get(topic) ?? 0) < offset,
    );
  }

  /** Drops all uncommitted work, and once `fenced` resolves, catches up with the log and runs again. */
  restart(fenced: Promise<unknown>): void {
    if (this.tenure === 'closing') return;
    const signal = this.#endRun();
    const { logger, fail } = this.#env;
    this.#restored = this.#restored
      .then(() => unlessAborted(fenced, signal))
      .then(() => outlast(() => this.#restore(signal), logger, signal))
      .catch((error: unknown) => (signal.aborted ? undefined : fail(error)));
  }

  /** Shows a committed batch to queries, all in one turn. `ends` are the offsets after its writes. */
  publish(task: Task, { rows, checkpoint }: Batch, ends: ReadonlyMap<string, number>): void {
    if (task !== this.task) return;
    for (const [store, replica] of this.replicas) {
      for (const [key, row] of rows.get(store.name) ?? []) replica.apply(key, row);
      replica.offset = ends.get(partitionId({ topic: store.changelog, partition: this.partition })) ?? replica.offset;
      task.stores.get(store)?.published();
    }
    this.#show(checkpoint);
  }

  async close(): Promise<void> {
    this.tenure = 'closing';
    this.#endRun();
    await this.#restored;
    const replicas = [...this.replicas.values()];
    this.replicas.clear();
    const closings = await Promise.allSettled(replicas.map((replica) => replica.close()));
    for (const closing of closings) if (closing.status === 'rejected') this.#env.fail(closing.reason);
  }

  #endRun(): AbortSignal {
    this.task = undefined;
    this.#run.abort(ended);
    this.#run = new AbortController();
    setMaxListeners(0, this.#run.signal);
    return this.#run.signal;
  }

  async #restore(signal: AbortSignal): Promise<void> {
    const { plan, log, layout, logger } = this.#env;
    const { subtopology, partition } = this;
    const { restoreReader: reader, room } = this.#hooks;
    // An earlier owner's transaction can still commit until the offsets are stable, so the ends are read second.
    const inputs = subtopology.inputs.map(({ topic }) => ({ topic, partition }));
    await unlessAborted(log.committed(plan.appId, inputs, true), signal);
    const changelogs = subtopology.stores.map(({ changelog: topic }) => ({ topic, partition }));
    const ranges = await unlessAborted(log.ranges(changelogs), signal);
    const checkpoint = await unlessAborted(
      readCheckpoint(this.#env, reader, subtopology.inputs, partition, signal),
      signal,
    );
    checkShapes(subtopology.stores, checkpoint);

    for (const [index, store] of subtopology.stores.entries()) {
      const end = ranges[index]?.end ?? 0;
      const replica = await this.#replicaOf(store, end);
      const from = replica.offset;
      this.restoring.set(store, { from, end });
      const records = await replay(store, partition, replica, end, { reader, signal, room });
      if (records > 0) logger.info({ store: store.name, partition, from, end, records }, 'replayed a changelog');
    }
    signal.throwIfAborted();
    this.restoring.clear();
    const committed = new Map(this.#hooks.globals);
    for (const [{ name }, replica] of this.replicas) committed.set(name, replica);
    const setup = { plan, subtopology, partition, topics: layout.topics, checkpoint, committed };
    this.task = new Task({ ...setup, nowMs: Date.now(), markIntervalMs, checksFuture: true });
    noteShapes(this.task);
    this.#show(checkpoint);
    this.#hooks.onRunning(this, this.task, signal);
  }

  async #replicaOf(store: StorePlan, end: number): Promise<Replica> {
    const open = this.replicas.get(store);
    if (open !== undefined && !mayHaveMissedDeletes(this.#env, store, open, end)) return open;
    this.published = undefined;
    this.replicas.delete(store);
    await open?.close();
    const replica = await openReplica(this.#env, store, this.partition, end, () => {});
    this.replicas.set(store, replica);
    return replica;
  }

  #show(checkpoint: Checkpoint): void {
    this.published = checkpoint;
    this.#position = undefined;
  }
}

import { globalRowOf } from '../../engine/global-row.ts';
import { MemoryIndexes } from '../../engine/indexes/memory-indexes.ts';
import type { Fetched, Reader, TopicInfo } from '../../log/log.ts';
import { RecordReader } from '../../log/records/record-reader.ts';
import { hasCode, StillwellError } from '../../model/errors.ts';
import type { LogRecord, Row } from '../../model/record.ts';
import type { StorePlan } from '../../plan/plan.ts';
import { NewerRows, rowOf } from '../../runtime/changelog.ts';
import type { GlobalCopy } from '../../runtime/global-copy.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Entry } from '../../state/row-source.ts';
import { type Change, changeOf, type Place } from './change.ts';

const fetchBytesMax = 256 * 1024;
/** Keeps a very short tombstone retention from resetting healthy watches over and over. */
const ageMsMin = 60_000;

/** The changes from here on are not all known, so the watch must start over. */
export class Outdated extends Error {}

export interface Stretch {
  /** Decoded as they are taken. */
  readonly changes: Iterable<Change>;
  readonly next: Place;
  readonly isAtEnd: boolean;
}

/** The committed changes of a store: its changelog, or a global table's topic, as that was laid out at one time. */
export class Changelog {
  readonly store: StorePlan;
  readonly topic: TopicInfo;
  /** Differs wherever an offset would mean other rows, or rows of another shape. */
  readonly origin: string;
  /** As for a replica: with half the retention gone, a tombstone may be too before it is read. */
  readonly ageMsMax: number;
  readonly #runtime: Runtime;
  readonly #global: GlobalCopy | undefined;

  constructor(runtime: Runtime, store: StorePlan) {
    const { log, layout } = runtime.env;
    this.store = store;
    this.topic = layout.topic(store.changelog);
    this.origin = `${log.id} ${this.topic.name} ${this.topic.id} ${this.topic.partitions} ${store.version}`;
    this.ageMsMax = this.topic.tombstoneRetentionMs / 2;
    this.#runtime = runtime;
    this.#global = runtime.globals.copies.get(store.name);
  }

  /** Why it cannot be followed any more. */
  get fault(): Error | undefined {
    const { id, partitions } = this.#runtime.env.layout.topic(this.topic.name);
    if (id !== this.topic.id || partitions !== this.topic.partitions)
      return new Outdated('its topic has been made again, or has more partitions');
    const stopped = this.#global?.stopped;
    return stopped && new StillwellError('UNAVAILABLE', stopped.message);
  }

  async read(reader: Reader, partition: number, from: Place, wait: boolean, signal: AbortSignal): Promise<Stretch> {
    const { fault } = this;
    if (fault !== undefined) throw fault;
    const { offset } = from;
    const request = { topic: this.topic.name, partition, offset, bytesMax: fetchBytesMax, wait, signal };
    const fetched = await reader.read(request).catch((error: unknown) => {
      throw hasCode(error, 'OFFSET_OUT_OF_RANGE')
        ? new Outdated('the log does not have the changes since then')
        : error;
    });
    const { nextOffset, stableEnd } = fetched;
    const nowMs = Date.now();
    // In a changelog on Kafka, one offset behind is a commit's marker.
    const isBehind = stableEnd - offset > Number(!this.#global && this.#runtime.env.log.kind === 'kafka');
    if (isBehind && nowMs - from.sinceMs > Math.max(this.ageMsMax, ageMsMin))
      throw new Outdated('it is so far behind that the log may have forgotten a delete');
    const isAtEnd = nextOffset >= stableEnd;
    const next = { offset: nextOffset, sinceMs: isAtEnd ? nowMs : from.sinceMs };
    return { changes: this.#changes(fetched, partition, from), next, isAtEnd };
  }

  /** Resolves once a lookup here would show that much. An owner shows a commit as soon as it hears of it. */
  async shown(partition: number, offset: number, signal: AbortSignal): Promise<void> {
    await this.#global?.reach([{ topic: this.topic.name, partition, offset }], signal);
  }

  *#changes({ batches }: Fetched, partition: number, { offset, sinceMs }: Place): Generator<Change> {
    for (const record of new RecordReader(batches, offset)) {
      const entry = this.#entryOf(record);
      if (entry !== undefined) yield changeOf(entry[0], entry[1], partition, record.offset, sinceMs);
    }
  }

  #entryOf(record: LogRecord): Entry<Row> | undefined {
    const source = this.#global?.plan.source;
    try {
      if (source === undefined) return record.key === null ? undefined : rowOf(this.store, record.key, record);
      const entry = globalRowOf(source, record);
      // The table takes no row that one of its indexes refuses.
      if (entry && this.store.indexes?.length) new MemoryIndexes(this.store).set(entry[0], entry[1].value);
      return entry;
    } catch (cause) {
      if (cause instanceof NewerRows) throw new StillwellError('UNAVAILABLE', cause.message, { cause });
      if (source === undefined || !(cause instanceof StillwellError)) throw cause;
      // The table itself counts and logs it.
      if (source.onError !== 'stop') return undefined;
      const message = `global table ${this.store.name} stops at offset ${record.offset}: ${cause.message}`;
      throw new StillwellError('UNAVAILABLE', message, { cause });
    }
  }
}

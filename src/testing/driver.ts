import { checkCount, checkOptions } from '../dsl/checks.ts';
import { type App, planOf } from '../dsl/topology.ts';
import type { Contract, Named, StoreEntry, Stores, TopicEntry, Topics } from '../dsl/types.ts';
import { callOf, effectError } from '../engine/operators/effect.ts';
import { BatchWriter } from '../log/records/batch-writer.ts';
import type { AnyCodec, Codec } from '../model/codec.ts';
import { codec } from '../model/codecs/index.ts';
import { type Duration, durationMs } from '../model/duration.ts';
import { StillwellError } from '../model/errors.ts';
import { homeOf } from '../model/partitioner.ts';
import { noHeaders } from '../model/record.ts';
import { type HeaderChanges, withHeaders } from '../model/record-info.ts';
import { checkTimestamp } from '../model/timestamp.ts';
import type { EffectNode } from '../plan/nodes.ts';
import { type SimulatedTask, Simulation } from './simulation.ts';
import { TestStore } from './test-store.ts';

export interface DriverOptions {
  /** Of every topic. The default is 1. */
  readonly partitions?: number;
  /** Where the wall clock starts, in epoch milliseconds. Without it that is 0, and no timestamp is too far ahead. */
  readonly now?: number;
}

export interface InputRecord<K = unknown, V = unknown> {
  readonly key: K;
  readonly value: V;
  /** The default is the driver's wall clock. */
  readonly timestamp?: number;
  readonly partition?: number;
  readonly headers?: HeaderChanges;
}

export interface OutputRecord<K = unknown, V = unknown> {
  readonly topic: string;
  readonly partition: number;
  readonly key: K | null;
  readonly value: V | null;
  readonly timestamp: number;
  readonly headers: Readonly<Record<string, string | null>>;
}

type RecordOf<Entry> = Entry extends TopicEntry ? InputRecord<Entry['key'], Entry['value']> : never;
type StoreOf<Entry> = Entry extends StoreEntry ? TestStore<Entry['key'], Entry['value'], Entry['isWindowed']> : never;

/** Runs an app on the production engine, with no broker, disk or real clock. A task that stops throws its error. */
export function testDriver<Entries extends Contract = never>(
  app: App<Entries>,
  options?: DriverOptions,
): TestDriver<Entries> {
  return new TestDriver(app, options);
}

export class TestDriver<Entries extends Contract = never> {
  readonly #simulation: Simulation;

  constructor(app: App<Entries>, options: DriverOptions | undefined) {
    const { partitions, now } = checkOptions(options, ['partitions', 'now'], 'testDriver()');
    const count = checkCount(partitions, 'partitions of testDriver()') ?? 1;
    this.#simulation = new Simulation(planOf(app), count, now === undefined ? now : checkTimestamp(now));
  }

  /** Processes each record fully, through every repartition, before the next. */
  pipe<Name extends Topics<Entries>['topic']>(
    topic: Name,
    ...records: RecordOf<Named<Topics<Entries>, 'topic', Name>>[]
  ): void;
  pipe(topic: string, ...records: InputRecord[]): void {
    const simulation = this.#simulation;
    const source =
      simulation.plan.sources.get(topic) ??
      notFound('TOPIC_NOT_FOUND', 'source', topic, simulation.plan.sources.keys());
    for (const record of records) {
      const {
        key = null,
        value,
        timestamp = simulation.nowMs,
        headers,
        ...rest
      } = checkOptions(record, ['key', 'value', 'timestamp', 'partition', 'headers'], 'a record of pipe()');
      const partition = rest.partition ?? (key === null ? 0 : homeOf(source.key, key, simulation.partitions));
      if (!Number.isInteger(partition) || partition < 0 || partition >= simulation.partitions) {
        throw new StillwellError(
          'BAD_REQUEST',
          `there is no partition ${partition}; pass { partitions } to testDriver()`,
        );
      }
      const writer = new BatchWriter(simulation.topic(topic));
      const [encodedKey, encodedValue] = [
        key === null ? null : source.key.encodeKey(key),
        value === null ? null : source.value.encode(value),
      ];
      writer.append(
        encodedKey,
        encodedValue,
        checkTimestamp(timestamp),
        headers ? withHeaders(noHeaders, headers) : noHeaders,
      );
      simulation.append({ topic, partition, batches: writer.take() });
      simulation.settle();
    }
  }

  /** Takes what has been written to a topic, or to any, since the last read. Dead letters come as bytes by default. */
  read<K = unknown, V = unknown>(
    topic?: string,
    codecs?: { readonly key?: Codec<K>; readonly value?: Codec<V> },
  ): OutputRecord<K, V>[];
  read(topic?: string, codecs: { readonly key?: AnyCodec; readonly value?: AnyCodec } = {}): OutputRecord[] {
    const { outputs, plan } = this.#simulation;
    const sinks = plan.subtopologies.flatMap(({ nodes }) => nodes.filter((node) => node.kind === 'sink'));
    const chooser = sinks.find((sink) => typeof sink.topic !== 'string');
    const known = [...plan.sinks, plan.topics.deadLetters];
    if (topic !== undefined && !chooser && !known.includes(topic)) notFound('TOPIC_NOT_FOUND', 'sink', topic, known);
    const all = outputs.splice(0);
    for (const written of all) if (topic !== undefined && written.topic !== topic) outputs.push(written);
    return all
      .filter((written) => topic === undefined || written.topic === topic)
      .map(({ topic, partition, key, value, timestamp, headers }) => {
        const sink =
          topic === plan.topics.deadLetters ? undefined : (sinks.find((sink) => sink.topic === topic) ?? chooser);
        const decode = (part: 'key' | 'value', bytes: Uint8Array | null): unknown =>
          bytes && (codecs[part] ?? sink?.[part] ?? codec.bytes()).restore(bytes);
        const texts = headers.map((header) => [header.key, header.value && Buffer.from(header.value).toString()]);
        return {
          topic,
          partition,
          key: decode('key', key),
          value: decode('value', value),
          timestamp,
          headers: Object.fromEntries(texts),
        };
      });
  }

  store<Name extends Stores<Entries>['store']>(name: Name): StoreOf<Named<Stores<Entries>, 'store', Name>>;
  store(name: string): unknown {
    const stores = [...this.#simulation.plan.stores.values()].filter(({ kind }) => kind !== 'internal');
    const store =
      stores.find((store) => store.name === name) ??
      notFound(
        'STORE_NOT_FOUND',
        'store',
        name,
        stores.map(({ name }) => name),
      );
    return new TestStore(this.#simulation, store);
  }

  /** Runs what the wall clock makes due: schedules, expiry and idle close. */
  advanceWallClock(duration: Duration): void {
    this.#simulation.nowMs += durationMs(duration, 'the duration', 'BAD_REQUEST');
    this.#simulation.settle();
  }

  /** Makes the queued calls of the effects, one at a time. One that would be tried for ever rejects this, and stays queued. */
  async runEffects(): Promise<void> {
    for (let isBusy = true; isBusy; ) {
      isBusy = false;
      for (const simulated of this.#simulation.tasks) {
        for (const node of simulated.subtopology.nodes) {
          while (node.kind === 'effect' && (await this.#runFirst(simulated, node))) isBusy = true;
        }
      }
    }
  }

  async #runFirst({ task, rows }: SimulatedTask, node: EffectNode): Promise<boolean> {
    const [first] = rows.get(node.stores[0].name)?.range({ from: '', below: null, reverse: false }) ?? [];
    if (first === undefined) return false;
    let error: StillwellError | undefined;
    for (let attempts = 1; error === undefined; attempts++) {
      const { key, value, record } = callOf(node, first[1]);
      try {
        await node.call(value, key, record, new AbortController().signal);
        break;
      } catch (cause) {
        if (node.retries === Number.POSITIVE_INFINITY) throw cause;
        if (attempts > node.retries) error = effectError(node, attempts, cause);
      }
    }
    task.settle(node, first[0], error);
    this.#simulation.settle();
    return true;
  }
}

function notFound(
  code: 'TOPIC_NOT_FOUND' | 'STORE_NOT_FOUND',
  kind: string,
  name: string,
  known: Iterable<string>,
): never {
  throw new StillwellError(code, `there is no ${kind} ${JSON.stringify(name)}; the app has ${[...known].join(', ')}`);
}

import type { Log, TopicInfo } from '../log/log.ts';
import { StillwellError } from '../model/errors.ts';
import { formatPosition } from '../model/position.ts';
import type { Plan, SourcePlan } from '../plan/plan.ts';
import { Draft, topicInfo } from './draft.ts';
import { encodeRecord, sourceOf } from './encode-record.ts';
import { GroupCommit } from './group-commit.ts';
import { asRecord, type NewRecord } from './new-record.ts';
import { inMember, pathText, Refusal } from './refusal.ts';
import { RowSource } from './rows/row-source.ts';

export interface Written {
  readonly count: number;
  /** Pass it as `after` to read this write. */
  readonly position: string;
}

export interface RowOptions {
  readonly format: 'csv' | 'ndjson' | 'json';
  readonly keyField?: string | undefined;
}

export interface WritesOptions {
  readonly plan: Plan;
  readonly log: Log;
  readonly topics: ReadonlyMap<string, TopicInfo>;
  readonly writerId: string;
}

/** Writes to the app's sources. Each is checked whole, stored whole or not at all, and answered once durable. */
export class Writes {
  readonly #options: WritesOptions;
  readonly #commits: GroupCommit;
  /** By topic, so that small writes without keys spread over its partitions too. */
  readonly #turns = new Map<string, number>();

  constructor(options: WritesOptions) {
    this.#options = options;
    this.#commits = new GroupCommit(options.log, options.writerId);
  }

  produce(topic: string, records: readonly NewRecord[]): Promise<Written> {
    return this.#produce(topic, records, (record) => record);
  }

  /** Keys and values are in their JSON form, as `parseJson` gives them. */
  produceJson(topic: string, records: readonly unknown[]): Promise<Written> {
    return this.#produce(topic, records, fromJson);
  }

  async produceRows(topic: string, body: Uint8Array, { format, keyField }: RowOptions): Promise<Written> {
    const { source, info, draft } = this.#begin(topic);
    const rows = new RowSource(source, { name: 'the body', format, keyField, keyRemedy: 'add ?key=FIELD' });
    for await (const some of rows.read([body])) for (const row of some) rows.add(row, draft);
    return this.#commit(info, draft);
  }

  close(): Promise<void> {
    return this.#commits.close();
  }

  async #produce(topic: string, records: readonly unknown[], decode: typeof fromJson): Promise<Written> {
    const { source, info, draft } = this.#begin(topic);
    if (!Array.isArray(records)) throw new StillwellError('BAD_REQUEST', 'records must be an array');
    const nowMs = Date.now();
    for (const [index, record] of records.entries()) {
      try {
        draft.add(encodeRecord(source, decode(asRecord(record), source), nowMs));
      } catch (cause) {
        if (!(cause instanceof Refusal)) throw cause;
        const field = cause.path.length > 0 ? `.${pathText(cause.path)}` : '';
        throw new StillwellError(cause.code, `records[${index}]${field} ${cause.message}`, { cause });
      }
    }
    return this.#commit(info, draft);
  }

  #begin(topic: string): { source: SourcePlan; info: TopicInfo; draft: Draft } {
    const source = sourceOf(this.#options.plan, topic);
    const info = topicInfo(this.#options.topics, topic);
    const turn = this.#turns.get(topic) ?? 0;
    this.#turns.set(topic, (turn + 1) % info.partitions);
    return { source, info, draft: new Draft(info, turn) };
  }

  async #commit(topic: TopicInfo, draft: Draft): Promise<Written> {
    const ends = await this.#commits.commit(topic, draft);
    return { count: draft.count, position: formatPosition(this.#options.log.id, ends) };
  }
}

function fromJson(record: NewRecord, source: SourcePlan): NewRecord {
  const { key = null, value } = record;
  return {
    ...record,
    key: key === null ? null : inMember('key', source.key.fromJson, key),
    value: value === null || value === undefined ? value : inMember('value', source.value.fromJson, value),
  };
}

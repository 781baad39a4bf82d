import type { Log, PartitionBatches, Writer } from '../log/log.ts';
import { BatchWriter } from '../log/records/batch-writer.ts';
import { RecordReader } from '../log/records/record-reader.ts';
import { hasCode, messageOf, StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import { type PartitionOffset, partitionId } from '../model/record.ts';
import type { Draft, DraftTopic } from './draft.ts';

const groupBytesMax = 2 * 1024 * 1024;
/** What a waiting write costs for each partition, however small it is. */
const overheadBytes = 1024;
const attemptsMax = 4;
/** For each such part, a write may take a second longer. */
const extraSecondBytes = 1024 * 1024;

interface Waiting {
  readonly topic: DraftTopic;
  readonly writes: readonly PartitionBatches[];
  readonly bytes: number;
  readonly resolve: (ends: PartitionOffset[]) => void;
  readonly reject: (error: unknown) => void;
  /** An abandoned write has had its answer, and is never sent again. */
  state: 'unsent' | 'sent' | 'abandoned';
}

/** Commits writes in their order. Those that arrive during one transaction share the next. */
export class GroupCommit {
  readonly #log: Pick<Log, 'kind' | 'claim'>;
  readonly #writerId: string;
  readonly #queue: Waiting[] = [];
  #queuedBytes = 0;
  #writer: Writer | undefined;
  #draining: Promise<void> | undefined;
  #closed = false;

  constructor(log: Pick<Log, 'kind' | 'claim'>, writerId: string) {
    this.#log = log;
    this.#writerId = writerId;
  }

  /** Gives, for each partition of the draft, an offset past its records. */
  async commit(topic: DraftTopic, draft: Draft): Promise<PartitionOffset[]> {
    if (this.#closed) throw new StillwellError('CLOSED', 'this instance is stopping; write to another');
    if (draft.count === 0) return [];
    if (this.#queuedBytes >= limits.writeQueueBytesMax) throw tooManyWrites();
    const writes = draft.take();
    const bytes = draft.bytes + writes.length * overheadBytes;
    let timer: NodeJS.Timeout | undefined;
    return new Promise<PartitionOffset[]>((resolve, reject) => {
      const waiting: Waiting = { topic, writes, bytes, resolve, reject, state: 'unsent' };
      const timeoutMs = limits.writeMsMax + Math.floor(draft.bytes / extraSecondBytes) * 1000;
      if (this.#log.kind === 'kafka') timer = setTimeout(() => this.#giveUp(waiting, timeoutMs), timeoutMs);
      this.#queue.push(waiting);
      this.#queuedBytes += bytes;
      this.#draining ??= this.#drain();
    }).finally(() => clearTimeout(timer));
  }

  /** Refuses new writes, and answers those that it has taken. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#draining;
  }

  /** The retries on Kafka take far longer than a client waits. A slow disk, in contrast, is worth the wait. */
  #giveUp(waiting: Waiting, timeoutMs: number): void {
    const cause = `Kafka did not take it within ${timeoutMs / 1000} s`;
    waiting.reject(waiting.state === 'sent' ? inDoubt(cause) : notStored(cause));
    waiting.state = 'abandoned';
    const at = this.#queue.indexOf(waiting);
    if (at < 0) return;
    this.#queue.splice(at, 1);
    this.#queuedBytes -= waiting.bytes;
  }

  async #drain(): Promise<void> {
    // Lets the other writes of this turn join.
    await undefined;
    while (this.#queue.length > 0) await this.#settle(this.#nextGroup());
    this.#draining = undefined;
  }

  #nextGroup(): Waiting[] {
    let bytes = 0;
    let count = 0;
    for (const waiting of this.#queue) {
      if (count > 0 && bytes + waiting.bytes > groupBytesMax) break;
      bytes += waiting.bytes;
      count++;
    }
    this.#queuedBytes -= bytes;
    return this.#queue.splice(0, count);
  }

  async #settle(taken: readonly Waiting[], attempt = 1): Promise<void> {
    try {
      this.#writer ??= await this.#log.claim(this.#writerId);
    } catch (error) {
      return fail(taken, hasCode(error, 'BROKER_UNREACHABLE', 'FENCED') ? notStored(error) : error);
    }
    const group = mark(taken, 'sent');
    if (group.length === 0) return;
    try {
      return answer(group, await this.#writer.commit({ writes: merged(group) }));
    } catch (error) {
      this.#writer = undefined;
      if (hasCode(error, 'FENCED', 'COMMIT_ABORTED', 'COMMIT_REFUSED')) mark(group, 'unsent');
      if (hasCode(error, 'FENCED', 'COMMIT_ABORTED')) {
        if (attempt < attemptsMax) return this.#settle(group, attempt + 1);
        fail(group, notStored(error));
      } else if (!hasCode(error, 'COMMIT_REFUSED')) fail(group, inDoubt(error));
      else if (group.length === 1) fail(group, error);
      else for (const waiting of group) await this.#settle([waiting]);
    }
    // The failed transaction may be open, and holds readers back until a claim settles it. If this claim fails,
    // the next write tries again and reports why.
    this.#writer ??= await this.#log.claim(this.#writerId).catch(() => undefined);
  }
}

/** Gives those that are not abandoned. */
function mark(group: readonly Waiting[], state: Waiting['state']): Waiting[] {
  const wanted = group.filter((waiting) => waiting.state !== 'abandoned');
  for (const waiting of wanted) waiting.state = state;
  return wanted;
}

/** Fresh batches for each attempt, since the log takes them over; few, since each costs Kafka a round trip. */
function merged(group: readonly Waiting[]): PartitionBatches[] {
  if (group.length === 1) {
    return group.flatMap(({ writes }) =>
      writes.map((it) => ({ ...it, batches: it.batches.map((batch) => Buffer.from(batch)) })),
    );
  }
  const targets = new Map<string, { topic: string; partition: number; writer: BatchWriter }>();
  for (const { topic, writes } of group) {
    for (const write of writes) {
      const target = targets.get(partitionId(write)) ?? { ...write, writer: new BatchWriter(topic) };
      targets.set(partitionId(write), target);
      for (const it of new RecordReader(write.batches, 0))
        target.writer.append(it.key, it.value, it.timestamp, it.headers);
    }
  }
  return [...targets.values()].map(({ topic, partition, writer }) => ({ topic, partition, batches: writer.take() }));
}

function answer(group: readonly Waiting[], ends: readonly PartitionOffset[]): void {
  const endsById = new Map(ends.map((end) => [partitionId(end), end]));
  for (const { writes, resolve } of group) resolve(writes.flatMap((write) => endsById.get(partitionId(write)) ?? []));
}

function fail(group: readonly Waiting[], error: unknown): void {
  for (const { reject } of group) reject(error);
}

export function tooManyWrites(): StillwellError {
  return new StillwellError('OVERLOADED', 'too many writes are under way, so this one was not stored; send it again');
}

function notStored(cause: unknown): StillwellError {
  return new StillwellError('UNAVAILABLE', `nothing was stored (${messageOf(cause)}); send the write again`, { cause });
}

function inDoubt(cause: unknown): StillwellError {
  const message = `the write was stored whole or not at all (${messageOf(cause)}); look for it before sending it again`;
  return new StillwellError('COMMIT_IN_DOUBT', message, { cause });
}

import type { Log, Writer } from '../log/log.ts';
import { hasCode, StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import type { PartitionOffset } from '../model/record.ts';
import type { Draft, DraftTopic } from './draft.ts';
import { Overtaken, type Turns } from './idempotency/turns.ts';
import { endsAmong, fail, inDoubt, mark, merged, notStored, tooManyWrites, type Waiting } from './waiting-write.ts';

const groupBytesMax = 2 * 1024 * 1024;
/** What a waiting write costs for each partition and for a receipt, however small it is. */
const overheadBytes = 1024;
const attemptsMax = 4;
/** For each such part, a write may take a second longer. */
const extraSecondBytes = 1024 * 1024;

/** Commits writes in their order. Those that arrive during one transaction share the next. */
export class GroupCommit {
  readonly #log: Pick<Log, 'kind' | 'claim'>;
  readonly #writerId: string;
  readonly #turns: Turns;
  readonly #queue: Waiting[] = [];
  #queuedBytes = 0;
  #writer: Writer | undefined;
  #draining: Promise<void> | undefined;
  #closed = false;

  constructor(log: Pick<Log, 'kind' | 'claim'>, writerId: string, turns: Turns) {
    this.#log = log;
    this.#writerId = writerId;
    this.#turns = turns;
  }

  /** Gives, for each partition of the draft, an offset past its records. */
  async commit(topic: DraftTopic, draft: Draft): Promise<PartitionOffset[]> {
    if (this.#closed) throw new StillwellError('CLOSED', 'this instance is stopping; write to another');
    const identity = draft.identity();
    const earlier = identity ? this.#turns.earlierAnswer(identity, topic.name) : undefined;
    if (earlier !== undefined) return earlier;
    if (draft.count === 0 && !identity) return [];
    if (this.#queuedBytes >= limits.writeQueueBytesMax) throw tooManyWrites();
    const writes = draft.take();
    const bytes = draft.bytes + (writes.length + (identity ? 1 : 0)) * overheadBytes;
    let timer: NodeJS.Timeout | undefined;
    return new Promise<PartitionOffset[]>((resolve, reject) => {
      const waiting: Waiting = { topic, writes, bytes, identity, resolve, reject, state: 'unsent' };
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
    waiting.reject(waiting.state === 'sent' ? inDoubt(waiting, cause) : notStored(cause));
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
    const turn = taken.some(({ identity }) => identity) ? await this.#turns.take(taken) : undefined;
    for (const twin of turn?.twins ?? []) this.#queuedBytes += twin.bytes;
    this.#queue.unshift(...(turn?.twins ?? []));
    const group = mark(turn?.fresh ?? taken, 'sent');
    if (group.length === 0) return;
    try {
      const ends = await this.#writer.commit({ writes: merged(group), epilogue: turn?.epilogueOf(group) });
      const endsOf = endsAmong(ends);
      for (const waiting of group) waiting.resolve(endsOf(waiting));
      return;
    } catch (error) {
      this.#writer = undefined;
      if (hasCode(error, 'FENCED', 'COMMIT_ABORTED', 'COMMIT_REFUSED')) mark(group, 'unsent');
      if (hasCode(error, 'FENCED', 'COMMIT_ABORTED')) {
        // That is progress: a receipt now answers one of the group.
        if (error.cause instanceof Overtaken) return this.#settle(group, attempt);
        if (attempt < attemptsMax) return this.#settle(group, attempt + 1);
        fail(group, notStored(error));
      } else if (!hasCode(error, 'COMMIT_REFUSED')) for (const it of group) it.reject(inDoubt(it, error));
      else if (group.length === 1) fail(group, error);
      else for (const waiting of group) await this.#settle([waiting]);
    }
    // The failed transaction may be open, and holds readers back until a claim settles it. If this claim fails,
    // the next write tries again and reports why.
    this.#writer ??= await this.#log.claim(this.#writerId).catch(() => undefined);
  }
}

import { errorCodes as codes } from '../../../src/log/kafka/kafka-error.ts';

/** Kafka looks for transactions that have timed out only this often. */
const sweepMs = 10_000;

/**
 * The transaction coordinator, by the protocol from before KIP-890. A transaction's parts are partitions and groups:
 * each has a `mark` method, and hears of the outcome in its own time.
 */
export class Transactions {
  #broker;
  #writers = new Map();

  constructor(broker) {
    this.#broker = broker;
  }

  init(name, timeoutMs, id, epoch) {
    if (!this.#writers.has(name))
      this.#writers.set(name, { name, id: BigInt(this.#writers.size), epoch: -1, state: 'empty', parts: new Set() });
    const writer = this.#writers.get(name);
    if (writer.state === 'open') this.#fence(writer);
    if (writer.state === 'ending') return [codes.CONCURRENT_TRANSACTIONS, -1n, -1];
    const isRepeat = id >= 0 && epoch === writer.formerEpoch;
    if (!isRepeat) {
      if (id >= 0 && this.#isFenced(writer, epoch)) return [codes.PRODUCER_FENCED, -1n, -1];
      Object.assign(writer, { state: 'empty', timeoutMs, formerEpoch: id >= 0 ? epoch : undefined });
      writer.epoch++;
    }
    return [codes.NONE, writer.id, writer.epoch];
  }

  add(name, epoch, parts) {
    const { clock, dice } = this.#broker;
    const writer = this.#writers.get(name);
    if (this.#isFenced(writer, epoch)) return codes.INVALID_PRODUCER_EPOCH;
    if (writer.state === 'ending') return codes.CONCURRENT_TRANSACTIONS;
    if (writer.state !== 'open') {
      const timeout = clock.after(writer.timeoutMs + dice.between(0, sweepMs), () => this.#fence(writer));
      Object.assign(writer, { state: 'open', timeout, records: [], offsets: [] });
    }
    for (const part of parts) writer.parts.add(part);
    return codes.NONE;
  }

  /** What a partition or a group asks before it takes a transaction's first write. */
  verify(name, epoch, part) {
    const writer = this.#writers.get(name);
    if (this.#isFenced(writer, epoch)) return codes.INVALID_PRODUCER_EPOCH;
    return writer.state === 'open' && writer.parts.has(part) ? codes.NONE : codes.INVALID_TXN_STATE;
  }

  /** Keeps what a part has taken, for the observer. */
  note(name, kind, items) {
    const writer = this.#writers.get(name);
    writer[kind].push(...items);
    if (writer.state === 'ending' && writer.commits) this.#broker.observer.onWriteAfterCommit?.(name);
  }

  end(name, epoch, commits) {
    const writer = this.#writers.get(name);
    if (this.#isFenced(writer, epoch)) return codes.INVALID_PRODUCER_EPOCH;
    if (writer.state === 'empty' || (writer.state !== 'open' && writer.commits !== commits))
      return codes.INVALID_TXN_STATE;
    if (writer.state === 'ending') return codes.CONCURRENT_TRANSACTIONS;
    if (writer.state === 'open') this.#decide(writer, commits);
    return codes.NONE;
  }

  #isFenced(writer, epoch) {
    return this.#broker.fences && epoch !== writer.epoch;
  }

  #fence(writer) {
    writer.epoch++;
    writer.formerEpoch = undefined;
    this.#decide(writer, false);
  }

  #decide(writer, commits) {
    const { clock, observer } = this.#broker;
    const { name, id, epoch, parts, records, offsets } = writer;
    clock.cancel(writer.timeout);
    Object.assign(writer, { state: 'ending', commits });
    observer.onDecided?.({ writer: name, commits, records, offsets });
    for (const part of parts) {
      clock.after(this.#broker.markerDelayMs(), () => {
        part.mark({ id, epoch }, commits);
        parts.delete(part);
        if (parts.size === 0) writer.state = 'ended';
        else if (commits) observer.onBetween?.('markers', name);
      });
    }
  }
}

import { attribute, field, stampChecksum, writeInt64 } from '../../../src/log/records/batch-header.ts';
import { BatchWriter } from '../../../src/log/records/batch-writer.ts';
import { RecordReader } from '../../../src/log/records/record-reader.ts';

const batchesRemembered = 5;

/** One partition's log, with its open and aborted transactions. */
export class Partition {
  #batches = [];
  #aborted = [];
  /** By producer id: its epoch, its last batches, and where its open transaction starts. */
  #producers = new Map();
  /** Long polls, which are called when the last stable offset moves. */
  watchers = new Set();
  start = 0;
  end = 0;
  stableEnd = 0;

  constructor(topic, partition) {
    this.topic = topic;
    this.partition = partition;
  }

  producer(id) {
    if (!this.#producers.has(id)) this.#producers.set(id, { epoch: -1, recent: [], openAt: undefined });
    return this.#producers.get(id);
  }

  /** `splits` stores each record as a batch, so that a fetch can end within a transaction, as it does in a large one. */
  append({ id, epoch }, sequence, batch, records, splits) {
    const producer = this.producer(id);
    if (epoch !== producer.epoch) Object.assign(producer, { epoch, recent: [] });
    producer.openAt ??= this.end;
    producer.recent.push({ sequence, count: records.length, offset: this.end });
    if (producer.recent.length > batchesRemembered) producer.recent.shift();
    if (!splits || records.length === 1) this.#store(batch, attribute.transactional, id);
    else for (const record of records) this.#store(batchOf(record), attribute.transactional, id);
  }

  mark({ id, epoch }, commits) {
    const producer = this.producer(id);
    if (!commits && producer.openAt !== undefined) this.#aborted.push({ id, first: producer.openAt, last: this.end });
    if (epoch > producer.epoch) Object.assign(producer, { epoch, recent: [] });
    producer.openAt = undefined;
    const marker = { key: Buffer.of(0, 0, 0, Number(commits)), value: Buffer.alloc(6), timestamp: 0, headers: [] };
    this.#store(batchOf(marker), attribute.transactional | attribute.control, id);
    this.stableEnd = this.end;
    for (const { openAt } of this.#producers.values()) if (openAt < this.stableEnd) this.stableEnd = openAt;
    for (const watcher of [...this.watchers]) watcher();
  }

  /** Whole batches below the last stable offset, and the aborted transactions among them. */
  read(offset, bytesMax, mustGiveOne) {
    let at = this.#batches.length;
    while (at > 0 && this.#batches[at - 1].end > offset) at--;
    const taken = [];
    let end = offset;
    for (let left = bytesMax; this.#batches[at]?.end <= this.stableEnd; at++) {
      left -= this.#batches[at].bytes.length;
      if (left < 0 && !(mustGiveOne && taken.length === 0)) break;
      taken.push(this.#batches[at].bytes);
      end = this.#batches[at].end;
    }
    const aborted = this.#aborted.filter(({ first, last }) => last >= offset && first < end);
    return [aborted.map(({ id, first }) => [id, first]), Buffer.concat(taken)];
  }

  offsetAt(time) {
    const batches = this.#batches.map(({ bytes }) => bytes);
    return [...new RecordReader(batches, this.start)].find(({ timestamp }) => timestamp >= time)?.offset ?? -1;
  }

  #store(bytes, attributes, producerId) {
    writeInt64(bytes, this.end, field.baseOffset);
    bytes.writeInt16BE(attributes, field.attributes);
    bytes.writeBigInt64BE(producerId, field.producerId);
    stampChecksum(bytes);
    this.end += bytes.readInt32BE(field.recordCount);
    this.#batches.push({ bytes, end: this.end });
  }
}

function batchOf({ key, value, timestamp, headers }) {
  const writer = new BatchWriter({ name: '', batchBytesMax: 2 ** 30 });
  writer.append(key, value, timestamp, headers);
  return writer.take()[0];
}

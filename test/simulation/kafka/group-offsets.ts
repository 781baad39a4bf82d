import { errorCodes as codes } from '../../../src/log/kafka/kafka-error.ts';
import { partitionId } from '../../../src/model/record.ts';

/** A group's offsets. They lie in a topic, so they take part in a transaction as a partition does. */
export class GroupOffsets {
  #committed = new Map();
  #producers = new Map();
  #written = 0;

  producer(id) {
    if (!this.#producers.has(id)) this.#producers.set(id, { epoch: -1, openAt: undefined, pending: new Map() });
    return this.#producers.get(id);
  }

  append({ id, epoch }, offsets) {
    const producer = Object.assign(this.producer(id), { epoch, openAt: ++this.#written });
    for (const place of offsets) producer.pending.set(partitionId(place), { ...place, order: this.#written });
  }

  /** Of two offsets, the one that was written later holds, whichever commits first. */
  mark({ id, epoch }, commits) {
    const producer = this.producer(id);
    for (const [place, entry] of commits ? producer.pending : [])
      if (entry.order > (this.#committed.get(place)?.order ?? 0)) this.#committed.set(place, entry);
    Object.assign(producer, { epoch: Math.max(epoch, producer.epoch), openAt: undefined, pending: new Map() });
  }

  fetch(topic, partition, stable) {
    const place = partitionId({ topic, partition });
    if (stable && [...this.#producers.values()].some(({ pending }) => pending.has(place)))
      return { offset: -1, code: codes.UNSTABLE_OFFSET_COMMIT };
    return { offset: this.#committed.get(place)?.offset ?? -1, code: codes.NONE };
  }
}

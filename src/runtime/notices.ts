import type { Counts } from '../engine/tally.ts';
import type { Logger } from '../model/logger.ts';

/** Logs what committed batches counted. */
export class Notices {
  readonly #logger: Logger;
  deadLetters = 0;
  detoured = 0;
  late = 0;
  skippedUpstreams = 0;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  add(task: string, { deadLetters, detoured, late, lateStore, skippedUpstreams, firstFault }: Counts): void {
    if (firstFault !== undefined) {
      const { place, error } = firstFault;
      this.deadLetters += deadLetters;
      const fields = { ...place, code: error.code, cause: error.message, count: deadLetters, total: this.deadLetters };
      this.#logger.warn(fields, 'sent records to the dead-letter topic; this is the first of them');
    }
    if (detoured > 0 && this.detoured === 0) {
      this.#logger.warn(
        { task },
        'records arrive on other partitions than their keys belong to, and take a detour home; to avoid it, ' +
          "give the source its producer's partitioner: 'murmur2' (Java, kafkajs), 'crc32' (librdkafka) or 'fnv1a' (Sarama)",
      );
    }
    this.detoured += detoured;
    // Some are normal, so this speaks up only as their number grows tenfold.
    if (late > 0 && (this.late === 0 || String(this.late + late).length > String(this.late).length)) {
      this.#logger.warn(
        { task, store: lateStore, total: this.late + late },
        'records came too late for their store; a longer grace or history would take them',
      );
    }
    this.late += late;
    this.skippedUpstreams += skippedUpstreams;
    if (skippedUpstreams > 0) {
      this.#logger.warn(
        { task, count: skippedUpstreams },
        'stream time no longer waits for upstream tasks that have stalled, so their records may be late',
      );
    }
  }
}

import type { Counts } from '../engine/tally.ts';
import type { Logger } from '../model/logger.ts';

/** Logs what committed batches counted. */
export class Notices {
  readonly #logger: Logger;
  deadLetters = 0;
  detoured = 0;

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  add(task: string, { deadLetters, detoured, firstFault }: Counts): void {
    if (firstFault !== undefined) {
      const { place, error } = firstFault;
      this.deadLetters += deadLetters;
      const fields = { ...place, code: error.code, cause: error.message, count: deadLetters, total: this.deadLetters };
      this.#logger.warn(fields, 'sent records to the dead-letter topic; this is the first of them');
    }
    if (detoured > 0 && this.detoured === 0) {
      this.#logger.warn(
        { task },
        "records arrive on other partitions than Kafka's Java producer would pick, and take a detour home; " +
          "librdkafka's partitioner=murmur2_random avoids it",
      );
    }
    this.detoured += detoured;
  }
}

import { StillwellError } from '../model/errors.ts';
import type { Logger } from '../model/logger.ts';
import type { PartitionOffset } from '../model/record.ts';
import type { GlobalPlan } from '../plan/plan.ts';

/** A global table's unfit records. Every instance meets each of them, so none becomes a dead letter. */
export class Skips {
  readonly #plan: GlobalPlan;
  readonly #logger: Logger;
  readonly #counts = new Map<number, number>();

  constructor(plan: GlobalPlan, logger: Logger) {
    this.#plan = plan;
    this.#logger = logger;
  }

  /** How many this process has passed over. */
  countOf(partition: number): number {
    return this.#counts.get(partition) ?? 0;
  }

  /** Throws if the table must stop at it instead. A stored row that an index fails on has no place. */
  add(place: PartitionOffset | undefined, { code, message }: StillwellError): void {
    const { source, store } = this.#plan;
    if (source.onError === 'stop') {
      const record = place ? `the record at ${place.topic}:${place.partition}:${place.offset}` : 'a stored row';
      const remedy = "mend the table's codecs or indexes, or let its onError skip such records";
      throw new StillwellError(code, `global table ${store.name} stopped at ${record}: ${message}; ${remedy}`);
    }
    const partition = place?.partition ?? 0;
    const total = this.countOf(partition) + 1;
    this.#counts.set(partition, total);
    // A topic full of them would drown the log, so this speaks up only as their number grows tenfold.
    if (!/^10*$/.test(String(total))) return;
    this.#logger.warn({ store: store.name, ...place, code, cause: message, total }, 'a global table skipped a record');
  }
}

import type { Ends } from '../engine/time/upstreams.ts';
import type { Environment } from './environment.ts';
import { outlast } from './patience.ts';

/** Reads the end offsets that tell a task which upstream tasks lag. Tasks that ask together share one request. */
export class UpstreamEnds {
  readonly #env: Environment;
  readonly #signal: AbortSignal;
  #underWay: Promise<unknown> = Promise.resolve();
  #next: { readonly topics: Set<string>; readonly ends: Promise<Ends> } | undefined;

  constructor(env: Environment, signal: AbortSignal) {
    this.#env = env;
    this.#signal = signal;
  }

  /** The answer is no older than the call. */
  read(topics: readonly string[]): Promise<Ends> {
    if (this.#next === undefined) {
      const wanted = new Set<string>();
      const ends = this.#underWay.then(() => {
        this.#next = undefined;
        return this.#ask([...wanted]);
      });
      this.#next = { topics: wanted, ends };
      this.#underWay = ends.catch(() => {});
    }
    for (const topic of topics) this.#next.topics.add(topic);
    return this.#next.ends;
  }

  async #ask(topics: readonly string[]): Promise<Ends> {
    const { log, layout, logger } = this.#env;
    const partitions = topics.flatMap((topic) => layout.partitionsOf(topic));
    const ranges = await outlast(() => log.ranges(partitions), logger, this.#signal);
    const ends = new Map(topics.map((topic): [string, number[]] => [topic, []]));
    for (const [index, { topic }] of partitions.entries()) ends.get(topic)?.push(ranges[index]?.end ?? 0);
    return ends;
  }
}

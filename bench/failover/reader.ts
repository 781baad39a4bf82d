import { steadily, until } from '../../scripts/cluster/waiting.ts';
import { seeded } from '../../test/support/seeded.ts';
import type { Balancer } from './balancer.ts';
import { type Measures, measure, type Sample } from './measure.ts';
import { keys, partitions, probes } from './writer.ts';

export const readEveryMs = 20;
export const readsPerRound = partitions + 1;
/** A second rebalance may follow the first, so a measurement goes on for this long once answers are fresh again. */
const tailMs = 1500;

/** Reads each probe key and one other key, round after round. */
export class Reader {
  readonly stop: () => Promise<void>;
  readonly #balancer: Balancer;
  readonly #signal: AbortSignal;
  #samples: Sample[] = [];
  readonly #open = new Set<Promise<unknown>>();
  readonly #shown = probes.map(() => 0);

  constructor(balancer: Balancer, signal: AbortSignal) {
    this.#balancer = balancer;
    this.#signal = signal;
    const random = seeded('reads');
    // A round is of odd length, so each probe goes to both instances in turn.
    this.stop = steadily(readEveryMs, async () => {
      const round = Promise.all([...probes, keys[random(keys.length)] as string].map((key) => this.#read(key)));
      this.#open.add(round);
      await round;
      this.#open.delete(round);
    });
  }

  /** Resolves once each partition has shown a write that was sent after `time`. */
  fresh(time = performance.now()): Promise<void> {
    return until('a fresh answer from each partition', () => Math.min(...this.#shown) > time, this.#signal);
  }

  /** From the start of `fault` until all is fresh after its end. */
  async through(fault: () => Promise<unknown>): Promise<Measures> {
    this.#samples = [];
    const from = performance.now();
    await fault();
    await this.fresh();
    const to = performance.now() + tailMs;
    await this.fresh(to);
    await Promise.all(this.#open);
    return measure(this.#samples, partitions, from, to);
  }

  async #read(key: string): Promise<void> {
    const sentAt = performance.now();
    const { status, body } = await this.#balancer.get<{ value: { max: number } }>(`/stores/totals/${key}`);
    const partition = probes.indexOf(key);
    const probe = partition >= 0 && status === 200 && body ? { partition, writtenAt: body.value.max } : undefined;
    if (probe) this.#shown[partition] = Math.max(this.#shown[partition] ?? 0, probe.writtenAt);
    this.#samples.push({ sentAt, answeredAt: performance.now(), status, probe });
  }
}

import { type Answer, ask } from '../../scripts/cluster/ask.ts';
import type { Server } from '../../scripts/cluster/server.ts';
import { steadily, until } from '../../scripts/cluster/waiting.ts';

const healthEveryMs = 100;
export const readTimeoutMs = 5000;

type Target = Pick<Server, 'url'>;

/**
 * Sends each read to the next instance whose last `/readyz` was a 200. If the connection is refused, or breaks before
 * the answer, the read goes to another. An answer of any status is final, and so is a timeout.
 */
export class Balancer {
  readonly stop: () => Promise<void>;
  readonly #ready = new Set<Target>();
  readonly #withdrawn = new Set<Target>();
  readonly #open = new Set<{ readonly target: Target }>();
  #turn = 0;

  constructor(targets: readonly Target[]) {
    const checking = new Set<Target>();
    const checkHealth = async (target: Target) => {
      if (checking.has(target)) return;
      checking.add(target);
      if ((await ask(`${target.url}/readyz`, readTimeoutMs)).status === 200) this.#ready.add(target);
      else this.#ready.delete(target);
      checking.delete(target);
    };
    this.stop = steadily(healthEveryMs, () => Promise.all(targets.map(checkHealth)));
  }

  isReady(target: Target): boolean {
    return this.#ready.has(target);
  }

  async get<Body>(path: string): Promise<Answer<Body>> {
    const deadline = performance.now() + readTimeoutMs;
    const targets = [...this.#ready].filter((target) => !this.#withdrawn.has(target));
    targets.push(...targets.splice(0, this.#turn++ % targets.length));
    let answer: Answer<Body> = { status: 'refused' };
    for (const target of targets) {
      const request = { target };
      this.#open.add(request);
      answer = await ask<Body>(target.url + path, Math.max(1, Math.ceil(deadline - performance.now())));
      this.#open.delete(request);
      if (answer.status !== 'refused' && answer.status !== 'broken') break;
    }
    return answer;
  }

  /** Sends it nothing more, and waits for the reads that it has. Gives a function that puts it back. */
  async withdraw(target: Target, signal: AbortSignal): Promise<() => void> {
    this.#withdrawn.add(target);
    await until('reads to finish', () => [...this.#open].every((request) => request.target !== target), signal);
    return () => this.#withdrawn.delete(target);
  }
}

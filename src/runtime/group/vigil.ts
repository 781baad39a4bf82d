import { PeerGone } from '../../peers/peer.ts';
import { Pulse } from '../pulse.ts';

export interface VigilHooks {
  readonly probe: () => Promise<unknown>;
  /** Whether the group still has this instance, by a heartbeat sent now. */
  readonly checkIn: () => Promise<boolean>;
  /** Each doubles the wait, so that a member that often stalls still gets work done. */
  readonly recentEvictions: () => number;
  readonly evict: (why: 'gone' | 'silent') => Promise<void>;
}

const beatsPerSilence = 4;

/** Probes one other process, and evicts it when it has ended or stays silent. */
export class Vigil {
  readonly #hooks: VigilHooks;
  readonly #beatMs: number;
  readonly #stirred = new Pulse();
  /**
   * Counted in beats and not in time, so that a stall of this process counts once. Undefined until it has answered,
   * and again after an eviction: two live members that cannot reach each other do not evict each other for ever.
   */
  #misses: number | undefined;
  #isGone = false;
  #isLooking = false;
  #hasEnded = false;

  constructor(silenceMs: number, hooks: VigilHooks) {
    this.#hooks = hooks;
    this.#beatMs = silenceMs / beatsPerSilence;
  }

  /** Probes at once, for when a request to it has failed. */
  suspect(): void {
    if (this.#isLooking) return;
    this.#isLooking = true;
    void this.#look().then(() => {
      this.#isLooking = false;
    });
  }

  end(): void {
    this.#hasEnded = true;
    this.#stirred.notify();
  }

  async run(): Promise<void> {
    while (!this.#hasEnded) {
      // Only a probe that fails after this member's own heartbeat counts, or one that wakes would evict the healthy.
      const isLastTry = this.#isGone || this.#hasMissed(1);
      if (isLastTry && !(await this.#hooks.checkIn())) {
        await this.#stirred.wait(this.#beatMs);
        continue;
      }
      this.#isGone = false;
      if (this.#misses !== undefined) this.#misses++;
      void this.#look();
      await this.#stirred.wait(this.#beatMs);
      if (!isLastTry || this.#hasEnded || !(this.#isGone || this.#hasMissed(0))) continue;
      const why = this.#isGone ? 'gone' : 'silent';
      this.#misses = undefined;
      this.#isGone = false;
      await this.#hooks.evict(why);
    }
  }

  #hasMissed(more: number): boolean {
    return (
      this.#misses !== undefined && this.#misses + more >= beatsPerSilence * 2 ** this.#hooks.recentEvictions() - 1
    );
  }

  async #look(): Promise<void> {
    try {
      await this.#hooks.probe();
      this.#misses = 0;
      this.#isGone = false;
    } catch (error) {
      if (!(error instanceof PeerGone) || this.#misses === undefined || this.#isGone) return;
      this.#isGone = true;
      this.#stirred.notify();
    }
  }
}

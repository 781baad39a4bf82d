import type { Membership } from '../group.ts';

/** A member id's time in the group, through all its generations. */
export class Stay implements Membership {
  readonly group: string;
  readonly memberId: string;
  #waiters: (() => void)[] = [];
  /** The last generation whose assignment arrived. */
  generation = -1;
  isOver = false;

  constructor(group: string, memberId: string) {
    this.group = group;
    this.memberId = memberId;
  }

  advance(generation: number): void {
    this.generation = generation;
    for (const wake of this.#waiters.splice(0)) wake();
  }

  end(): void {
    this.isOver = true;
    this.advance(this.generation);
  }

  /** Waits for the rebalance after `generation`, and says whether the member is still one. */
  async outlives(generation: number): Promise<boolean> {
    while (this.generation === generation && !this.isOver) await new Promise<void>((wake) => this.#waiters.push(wake));
    return !this.isOver;
  }
}

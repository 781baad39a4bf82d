import { limits } from '../../model/limits.ts';

/** Up to this size, a body or an answer costs no more than its connection, and is not counted. */
export const uncountedBytesMax = 16 * 1024;
/** A client that takes over `slowClientMs` for this much is slow. */
export const strideBytes = 1024 * 1024;

/** The memory of one body or answer. */
export interface Hold {
  bytes: number;
  /** When its client last completed a stride. */
  movedAt: number;
  readonly cutOff: () => void;
}

/** Shares `heldBytesMax` among bodies, or among answers. A slow client keeps its part only while nobody needs it. */
export class Allowance {
  #held = 0;
  /** Those that wait for their client, the longest wait first. */
  readonly #onClients = new Set<Hold>();

  open(cutOff: () => void): Hold {
    const hold = { bytes: 0, movedAt: 0, cutOff };
    this.moved(hold);
    return hold;
  }

  /**
   * Takes `bytes` more for something of `total` bytes, if as much again would stay free once it is whole. So large
   * ones always leave room for smaller ones.
   */
  take(hold: Hold, bytes: number, total: number): boolean {
    const fits = (): boolean => this.#held === hold.bytes || this.#held - hold.bytes + 2 * total <= limits.heldBytesMax;
    for (const other of this.#onClients) {
      if (fits() || performance.now() - other.movedAt < limits.slowClientMs) break;
      if (other === hold) continue;
      this.release(other);
      other.cutOff();
    }
    if (!fits()) return false;
    hold.bytes += bytes;
    this.#held += bytes;
    return true;
  }

  moved(hold: Hold): void {
    this.#onClients.delete(hold);
    hold.movedAt = performance.now();
    this.#onClients.add(hold);
  }

  /** The client has done its part, so the hold cannot be cut off any more. */
  keep(hold: Hold): void {
    this.#onClients.delete(hold);
  }

  release(hold: Hold): void {
    this.#onClients.delete(hold);
    this.#held -= hold.bytes;
    hold.bytes = 0;
  }
}

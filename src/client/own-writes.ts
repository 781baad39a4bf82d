import { formatPosition, readToken } from '../model/position.ts';
import { type PartitionOffset, partitionId } from '../model/record.ts';

/** Proxies commonly refuse a URL of over 8 KiB. */
const positionCharsMax = 4096;

/** One position for all the writes so far: the highest offset of each partition. */
export class OwnWrites {
  readonly #offsets = new Map<string, PartitionOffset>();
  #origin: string | undefined;
  #after: string | undefined;

  /** Undefined before the first write. `now` covers every write, at the price of waiting for other people's. */
  get after(): string | undefined {
    return this.#after;
  }

  add(position: string): void {
    const token = readToken(position);
    if (token === undefined) {
      this.#after = 'now';
      return;
    }
    if (token.origin !== this.#origin) this.#offsets.clear();
    this.#origin = token.origin;
    for (const place of token.offsets) {
      const id = partitionId(place);
      if (place.offset > (this.#offsets.get(id)?.offset ?? -1)) this.#offsets.set(id, place);
    }
    const merged = formatPosition(token.origin, [...this.#offsets.values()]);
    this.#after = merged.length <= positionCharsMax ? merged : 'now';
  }
}

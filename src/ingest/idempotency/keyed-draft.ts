import { createHash } from 'node:crypto';
import { StillwellError } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import type { Payload } from '../../model/payload.ts';
import { Draft, type DraftTopic, type Identity } from '../draft.ts';
import type { EncodedRecord } from '../encode-record.ts';

/** No spaces, so a header that was sent twice, which Node joins with ", ", is no key. */
export const idempotencyKeyPattern = /^[!-~]+$/;
const fingerprintChars = 22;
/** Each update of a hash costs as much as some hundred bytes. */
const pendingCharsMax = 16 * 1024;

/** A draft that also hashes its topic and its records, without the times and partitions that were left to us. */
export class KeyedDraft extends Draft {
  readonly #key: string;
  readonly #hash = createHash('sha256');
  #pending = '';

  constructor(topic: DraftTopic, turn: number, key: unknown) {
    super(topic, turn);
    this.#key = checkKey(key);
    this.#field(topic.name);
  }

  override add(record: EncodedRecord): void {
    super.add(record);
    this.#pending += `${record.hasOwnTime ? record.timestamp : ''},${record.partition ?? ''},${record.headers.length},`;
    this.#field(record.key);
    this.#field(record.value);
    for (const { key, value } of record.headers.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
      this.#field(key);
      this.#field(value);
    }
    if (this.#pending.length > pendingCharsMax) this.#flush();
  }

  /** It ends the draft. */
  override identity(): Identity {
    this.#flush();
    return { key: this.#key, fingerprint: this.#hash.digest('base64url').slice(0, fingerprintChars) };
  }

  #field(payload: Payload | null): void {
    this.#pending += `${payload === null ? '' : Buffer.byteLength(payload)}:`;
    if (typeof payload === 'string') this.#pending += payload;
    else if (payload !== null) this.#flush().update(payload);
  }

  #flush() {
    this.#hash.update(this.#pending);
    this.#pending = '';
    return this.#hash;
  }
}

function checkKey(key: unknown): string {
  const { idempotencyKeyBytesMax: bytesMax } = limits;
  if (typeof key === 'string' && key.length <= bytesMax && idempotencyKeyPattern.test(key)) return key;
  throw new StillwellError(
    'BAD_REQUEST',
    `the idempotency key must be 1 to ${bytesMax} visible ASCII characters without spaces; send one, such as a UUID`,
  );
}

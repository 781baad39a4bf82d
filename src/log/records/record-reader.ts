import { StillwellError } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { type Header, type LogRecord, noHeaders } from '../../model/record.ts';
import { attribute, bufferOf, field, hasPossibleHeader, readInt64 } from './batch-header.ts';

/** Decodes uncompressed batches one record at a time, so that a backlog waits as bytes and not as objects. */
export class RecordReader {
  readonly #batches: readonly Uint8Array[];
  readonly #fromOffset: number;
  #nextBatch = 0;
  #batch: Buffer = Buffer.alloc(0);
  // Read once per batch: these getters of a typed array are slow.
  #memory: ArrayBufferLike = this.#batch.buffer;
  #memoryOffset = 0;
  #at = 0;
  #recordsLeft = 0;
  #baseOffset = 0;
  #offsetDelta = 0;
  #lastOffsetDelta = 0;
  #baseTimestamp = 0;
  #appendTime: number | undefined;

  constructor(batches: readonly Uint8Array[], fromOffset: number) {
    this.#batches = batches;
    this.#fromOffset = fromOffset;
  }

  /** Throws what reading the batch would, in a fraction of the time. */
  static check(batch: Buffer): void {
    const reader = new RecordReader([], 0);
    reader.#enter(batch);
    while (reader.#recordsLeft > 0) reader.#passRecord();
  }

  next(): LogRecord | undefined {
    for (;;) {
      while (this.#recordsLeft <= 0) {
        const batch = this.#batches[this.#nextBatch++];
        if (batch === undefined) return undefined;
        this.#enter(bufferOf(batch));
      }
      const record = this.#record();
      if (record.offset >= this.#fromOffset) return record;
    }
  }

  *[Symbol.iterator](): Iterator<LogRecord> {
    for (let record = this.next(); record !== undefined; record = this.next()) yield record;
  }

  #enter(batch: Buffer): void {
    if (batch.length >= field.records) this.#baseOffset = readInt64(batch, field.baseOffset);
    if (!hasPossibleHeader(batch)) throw this.#corrupt();
    this.#batch = batch;
    this.#memory = batch.buffer;
    this.#memoryOffset = batch.byteOffset;
    this.#at = field.records;
    this.#recordsLeft = batch.readInt32BE(field.recordCount);
    if (this.#recordsLeft === 0 && batch.length > field.records) throw this.#corrupt();
    this.#offsetDelta = -1;
    this.#lastOffsetDelta = batch.readInt32BE(field.lastOffsetDelta);
    this.#baseTimestamp = readInt64(batch, field.baseTimestamp);
    const stampedByBroker = batch.readInt16BE(field.attributes) & attribute.appendTime;
    this.#appendTime = stampedByBroker ? readInt64(batch, field.maxTimestamp) : undefined;
  }

  #record(): LogRecord {
    const end = this.#beginRecord();
    const timestamp = this.#timestamp();
    const offset = this.#offset();
    const key = this.#bytes();
    const value = this.#bytes();
    const headerCount = this.#headerCount();
    const headers = headerCount === 0 ? noHeaders : this.#headers(headerCount);
    this.#endRecord(end);
    return { offset, timestamp: this.#appendTime ?? timestamp, key, value, headers };
  }

  #passRecord(): void {
    const end = this.#beginRecord();
    this.#varint(); // Timestamp
    this.#offset();
    this.#passBytes();
    this.#passBytes();
    for (let left = this.#headerCount(); left > 0; left--) {
      if (this.#passBytes() < 0) throw this.#corrupt();
      this.#passBytes();
    }
    this.#endRecord(end);
  }

  #beginRecord(): number {
    const end = this.#varint() + this.#at;
    this.#at++; // Attributes
    return end;
  }

  #endRecord(end: number): void {
    // Bytes after the last record would be records that nobody sees.
    if (this.#at !== end || (--this.#recordsLeft === 0 && end !== this.#batch.length)) throw this.#corrupt();
  }

  #offset(): number {
    const delta = this.#varint();
    if (delta <= this.#offsetDelta || delta > this.#lastOffsetDelta) throw this.#corrupt();
    this.#offsetDelta = delta;
    return this.#baseOffset + delta;
  }

  #timestamp(): number {
    const start = this.#at;
    const delta = this.#varint();
    if (Number.isSafeInteger(delta) && Number.isSafeInteger(this.#baseTimestamp)) return this.#baseTimestamp + delta;
    // A first record whose time is in nanoseconds must not round the times of the others.
    const zigzag = this.#batch
      .subarray(start, this.#at)
      .reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n);
    return Number(
      BigInt.asIntN(64, this.#batch.readBigInt64BE(field.baseTimestamp) + ((zigzag >> 1n) ^ -(zigzag & 1n))),
    );
  }

  #headerCount(): number {
    const count = this.#varint();
    if (count < 0) throw this.#corrupt();
    if (count <= limits.headersPerRecordMax) return count;
    throw this.#corrupt(
      `has a record with more than ${limits.headersPerRecordMax} headers; have its producer send fewer`,
    );
  }

  #headers(count: number): Header[] {
    const headers: Header[] = [];
    while (headers.length < count) {
      const key = this.#bytes();
      if (key === null) throw this.#corrupt();
      headers.push({ key: bufferOf(key).toString(), value: this.#bytes() });
    }
    return headers;
  }

  #bytes(): Uint8Array | null {
    const length = this.#passBytes();
    return length < 0 ? null : new Uint8Array(this.#memory, this.#memoryOffset + this.#at - length, length);
  }

  /** Gives the field's length, which is negative for null. */
  #passBytes(): number {
    const length = this.#varint();
    if (length > 0) this.#at += length;
    if (this.#at > this.#batch.length) throw this.#corrupt();
    return length;
  }

  #varint(): number {
    const first = this.#batch[this.#at++];
    if (first === undefined) throw this.#corrupt();
    // The sign is the lowest bit; taking it off first keeps 53 bits for the magnitude.
    let magnitude = (first & 0x7f) >>> 1;
    for (let byte: number | undefined = first, scale = 0x40; byte > 0x7f; scale *= 0x80) {
      byte = this.#batch[this.#at++];
      if (byte === undefined || byte * scale >= 2 ** 63) throw this.#corrupt();
      magnitude += (byte & 0x7f) * scale;
    }
    return first & 1 ? -magnitude - 1 : magnitude;
  }

  #corrupt(fault = 'is malformed'): StillwellError {
    return new StillwellError('CORRUPT_BATCH', `the record batch at offset ${this.#baseOffset} ${fault}`);
  }
}

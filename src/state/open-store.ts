import type { AnyCodec, Codec, StoreKey } from '../model/codec.ts';
import { copierFor } from '../model/copy.ts';
import { DataError, StillwellError } from '../model/errors.ts';
import type { Payload } from '../model/payload.ts';
import type { Row } from '../model/record.ts';
import { describeRefusal, keyError } from '../model/store-key.ts';
import { overlay } from './overlay.ts';
import type { Entry, KeyRange, RowSource } from './row-source.ts';
import { SortedMap } from './sorted-map.ts';

/** A key's decoded value, null while it has none. It is valid until the current step ends, or the key is deleted. */
export interface Cell<V> {
  readonly key: StoreKey;
  readonly value: V | null;
  readonly timestamp: number;
}

/** A row's value for the caller to keep or change. */
export interface Reading<V> extends Cell<V> {
  readonly value: V;
}

interface Slot<V> {
  readonly key: StoreKey;
  value: V | null;
  timestamp: number;
  /** The value at the last savepoint. */
  saved: Row;
  /** The value for the savepoint being made. */
  encoded: Row | undefined;
  touched: boolean;
  written: boolean;
  isKept: boolean;
  /** The batch that takes `saved` to the log. The slot must stay until that one is published. */
  batch: number;
}

const absent: Row = { value: null, timestamp: 0 };
/** What a slot costs beyond its key and value. A value counts three times: once encoded, twice decoded. */
const slotOverheadBytes = 240;

export interface StoreShape<V> {
  readonly name: string;
  readonly key?: AnyCodec;
  readonly value: Codec<V>;
  readonly rowBytesMax: number;
}

/**
 * A store as operators see it: decoded values over the committed rows. Values are encoded once per savepoint,
 * not once per record, and a rollback returns to the last savepoint.
 */
export class OpenStore<V> {
  readonly #shape: StoreShape<V>;
  readonly #committed: RowSource;
  #slots = new SortedMap<Slot<V>>();
  /** Handed out since the last savepoint, and so perhaps changed in place. */
  #touched: Slot<V>[] = [];
  #unsealed: Slot<V>[] = [];
  #sealedDeletes: Slot<V>[] = [];
  #openBatch = 1;
  #publishedBatch = 0;
  /** Each hears of a written row as it is encoded, and may throw. */
  readonly observers: ((key: StoreKey, value: Payload | null) => void)[] = [];
  /** Counts the rows, as of the last savepoint, once it has been told where it starts. */
  rowCount = 0;
  /** Estimates of the memory that all slots take, and of the part that the next batch needs. */
  cachedBytes = 0;
  openBytes = 0;

  constructor(shape: StoreShape<V>, committed: RowSource) {
    this.#shape = shape;
    this.#committed = committed;
  }

  cell(key: StoreKey): Cell<V> {
    return this.#touch(this.#slots.get(key) ?? this.#load(key, this.#committed.get(key) ?? absent));
  }

  /** The first `limit` cells of a range that have a value. */
  cells(range: KeyRange, limit = Number.POSITIVE_INFINITY): Cell<V>[] {
    return this.#find(range, limit).map(([key, item]) => this.#touch('saved' in item ? item : this.#load(key, item)));
  }

  /** Like `readOne` and `keys`, it caches nothing, so that a long scan takes no memory. */
  read(range: KeyRange, limit = Number.POSITIVE_INFINITY): Reading<V>[] {
    return this.#find(range, limit).map(([key, item]) => this.#reading(key, item));
  }

  readOne(key: StoreKey): Reading<V> | undefined {
    const item = this.#slots.get(key) ?? this.#committed.get(key);
    return item === undefined || item.value === null ? undefined : this.#reading(key, item);
  }

  /** Whether a row has come since the last savepoint. If it goes before the next, no observer hears of it. */
  isNew(key: StoreKey): boolean {
    return this.#slots.get(key)?.saved.value === null;
  }

  keys(range: KeyRange, limit = Number.POSITIVE_INFINITY): StoreKey[] {
    return this.#find(range, limit).map(([key]) => key);
  }

  /** The store keeps `value` itself. Null deletes. */
  write(cell: Cell<V>, value: V | null, timestamp: number): void {
    const slot = cell as Slot<V>;
    if (!slot.written && slot.batch !== this.#openBatch) this.openBytes += sizeOf(slot);
    slot.value = value;
    slot.timestamp = timestamp;
    // A row that comes and goes between two savepoints needs no tombstone, which every range would have to pass.
    slot.written = value !== null || slot.saved.value !== null || slot.batch > this.#publishedBatch;
    if (slot.written === slot.isKept) return;
    if (slot.written) this.#keep(slot);
    else this.#drop(slot);
  }

  put(key: StoreKey, value: V | null, timestamp = 0): void {
    this.write(this.cell(key), value, timestamp);
  }

  /** The half of a savepoint that can fail. */
  encode(): void {
    for (const slot of this.#touched) {
      if (!slot.written) continue;
      slot.encoded = this.#rowOf(slot);
      for (const observe of this.observers) observe(slot.key, slot.encoded.value);
    }
  }

  save(): void {
    for (const slot of this.#touched) {
      if (slot.encoded !== undefined) {
        this.cachedBytes += 3 * ((slot.encoded.value?.length ?? 0) - (slot.saved.value?.length ?? 0));
        this.rowCount += Number(slot.encoded.value !== null) - Number(slot.saved.value !== null);
        slot.saved = slot.encoded;
        if (slot.batch !== this.#openBatch) this.#unsealed.push(slot);
        slot.batch = this.#openBatch;
      }
      release(slot);
    }
    this.#touched = [];
  }

  rollback(): void {
    for (const slot of this.#touched) {
      slot.value = this.#decode(slot.saved);
      slot.timestamp = slot.saved.timestamp;
      release(slot);
    }
    this.#touched = [];
  }

  /** Gives the rows saved since the last seal, one per key. */
  seal(): Entry<Row>[] {
    const rows = this.#unsealed.map((slot): Entry<Row> => [slot.key, slot.saved]);
    for (const slot of this.#unsealed) if (slot.saved.value === null) this.#sealedDeletes.push(slot);
    this.#unsealed = [];
    this.#openBatch++;
    this.openBytes = 0;
    return rows;
  }

  /** Every sealed row is now among the committed ones. */
  published(): void {
    this.#publishedBatch = this.#openBatch - 1;
    // Fired timers and expired rows would otherwise fill the cache, and lie in the way of ranges.
    for (const slot of this.#sealedDeletes.splice(0)) {
      if (!slot.touched && slot.batch <= this.#publishedBatch && this.#slots.get(slot.key) === slot) this.#drop(slot);
    }
  }

  /** Forgets the values that the committed rows can give back. */
  evict(): void {
    const slots = this.#slots.items.values();
    this.#slots = new SortedMap();
    this.cachedBytes = 0;
    for (const slot of slots) if (slot.touched || slot.batch > this.#publishedBatch) this.#keep(slot);
  }

  #find(range: KeyRange, limit: number): Entry<Slot<V> | Row>[] {
    const found: Entry<Slot<V> | Row>[] = [];
    if (range.below !== null && range.below <= range.from) return found;
    for (const entry of overlay(this.#slots.range(range), this.#committed.range(range), range.reverse)) {
      if (entry[1].value !== null && found.push(entry) >= limit) break;
    }
    return found;
  }

  #reading(key: StoreKey, item: Slot<V> | Row): Reading<V> {
    const value = 'saved' in item ? copierFor(this.#shape.value as AnyCodec)(item.value) : this.#decode(item);
    return { key, value: value as V, timestamp: item.timestamp };
  }

  #touch(slot: Slot<V>): Slot<V> {
    if (!slot.touched) this.#touched.push(slot);
    slot.touched = true;
    return slot;
  }

  #load(key: StoreKey, saved: Row): Slot<V> {
    const { timestamp } = saved;
    const value = this.#decode(saved);
    return this.#keep({
      key,
      value,
      timestamp,
      saved,
      encoded: undefined,
      touched: false,
      written: false,
      isKept: true,
      batch: 0,
    });
  }

  #keep(slot: Slot<V>): Slot<V> {
    this.#slots.set(slot.key, slot);
    this.cachedBytes += sizeOf(slot);
    slot.isKept = true;
    return slot;
  }

  #drop(slot: Slot<V>): void {
    this.#slots.delete(slot.key);
    this.cachedBytes -= sizeOf(slot);
    slot.isKept = false;
  }

  #decode(row: Row): V | null {
    return row.value === null ? null : this.#shape.value.restore(row.value);
  }

  /** A JSON key's stored form is not held to its schema. Its changelog's form is, and sealing must not fail. */
  #checkKey(key: StoreKey): void {
    const codec = this.#shape.key;
    try {
      if (codec?.canonical === false) codec.encodeKey(codec.order.decode(key));
    } catch (error) {
      throw keyError(error);
    }
  }

  #rowOf({ key, value, timestamp, saved }: Slot<V>): Row {
    if (saved.value === null) this.#checkKey(key);
    if (value === null) return { value: null, timestamp };
    const { name, rowBytesMax } = this.#shape;
    try {
      const encoded = this.#shape.value.encode(value);
      // The first test spares small rows the count of their bytes.
      if (3 * (key.length + encoded.length) > rowBytesMax && key.length + Buffer.byteLength(encoded) > rowBytesMax) {
        const reason = `a row of store ${name} is over the ${rowBytesMax} bytes that its changelog takes`;
        throw new StillwellError('RECORD_TOO_LARGE', `${reason}; keep less under one key`);
      }
      return { value: encoded, timestamp };
    } catch (cause) {
      if (!(cause instanceof DataError)) throw cause;
      throw new StillwellError('INVALID_DATA', `for store ${name}, ${describeRefusal('value', cause)}`, { cause });
    }
  }
}

function sizeOf({ key, saved }: Slot<unknown>): number {
  return slotOverheadBytes + key.length + 3 * (saved.value?.length ?? 0);
}

function release(slot: Slot<unknown>): void {
  slot.touched = slot.written = false;
  slot.encoded = undefined;
}

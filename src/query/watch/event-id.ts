import { crc32 } from 'node:zlib';
import { StillwellError } from '../../model/errors.ts';
import type { Place } from './change.ts';
import type { Changelog } from './changelog.ts';
import { partitionsOf, type Scope } from './scope.ts';

// An id is a checksum, hashes of what is watched and of the changelog, and after `ready` a time and each partition's
// offset. It names nothing of an instance, so any can go on from it.

/** Where a watcher stands in one partition. */
export interface Standing extends Place {
  /** Its snapshot may have shown it changes up to here, though not all of them. */
  readonly seenTo: number;
}

const headBytes = 12;
const numberBytesMax = 8;
let scratch = Buffer.alloc(0);

/** Writes and reads the ids of one watch. */
export class EventIds {
  readonly #changelog: Changelog;
  readonly #subject: number;
  readonly #origin: number;
  readonly #partitions: number;

  constructor(changelog: Changelog, scope: Scope) {
    this.#changelog = changelog;
    this.#subject = crc32(JSON.stringify([changelog.store.name, scope.range.from, scope.range.below, scope.head]));
    this.#origin = crc32(changelog.origin);
    this.#partitions = partitionsOf(scope, changelog.topic.partitions).length;
  }

  /** With no standings, it is an id from before `ready`. */
  format(standings: readonly Standing[]): string {
    const bytesMax = headBytes + numberBytesMax * (1 + 2 * standings.length);
    if (scratch.length < bytesMax) scratch = Buffer.alloc(bytesMax);
    scratch.writeUInt32BE(this.#subject, 4);
    let at = scratch.writeUInt32BE(this.#origin, 8);
    let oldestMs = Number.POSITIVE_INFINITY;
    for (const { offset, seenTo, sinceMs } of standings) {
      at = seenTo > offset ? write(seenTo - offset, write(2 * offset + 1, at)) : write(2 * offset, at);
      oldestMs = Math.min(oldestMs, sinceMs);
    }
    if (standings.length > 0) at = write(oldestMs, at);
    scratch.writeUInt32BE(crc32(scratch.subarray(4, at)));
    return scratch.toString('base64url', 0, at);
  }

  /** Gives where to go on, or why that cannot be done. */
  parse(id: string): Standing[] | string {
    const bytes = Buffer.from(id, 'base64url');
    const isWhole = bytes.length >= headBytes && bytes.toString('base64url') === id;
    if (!isWhole || bytes.readUInt32BE() !== crc32(bytes.subarray(4))) throw forged();
    if (bytes.readUInt32BE(4) !== this.#subject) return 'the id is from a watch of another store or of other keys';
    if (bytes.readUInt32BE(8) !== this.#origin) return 'the id is from another log, changelog or version of the store';
    if (bytes.length === headBytes) return 'the id is from before ready';

    const numbers = read(bytes.subarray(headBytes));
    const timeMs = numbers.pop() ?? 0;
    // One that is too old can still go on if nothing has been written since, which its first read will tell.
    const sinceMs = Date.now() - timeMs > this.#changelog.ageMsMax ? 0 : timeMs;
    const standings: Standing[] = [];
    for (let at = 0; at < numbers.length; ) {
      const number = numbers[at++] as number;
      const offset = Math.floor(number / 2);
      standings.push({ offset, sinceMs, seenTo: offset + (number % 2 === 1 ? (numbers[at++] ?? 0) : 0) });
    }
    if (standings.length !== this.#partitions) throw forged();
    return standings;
  }
}

/** Seven bits to a byte, lowest first. */
function write(number: number, from: number): number {
  let at = from;
  let rest = number;
  for (; rest >= 128; rest = Math.floor(rest / 128)) scratch[at++] = 128 + (rest % 128);
  scratch[at] = rest;
  return at + 1;
}

function read(bytes: Uint8Array): number[] {
  const numbers: number[] = [];
  let [number, scale] = [0, 1];
  for (const byte of bytes) {
    number += (byte & 127) * scale;
    scale *= 128;
    if (!Number.isSafeInteger(number)) throw forged();
    if (byte >= 128) continue;
    numbers.push(number);
    [number, scale] = [0, 1];
  }
  return numbers;
}

function forged(): StillwellError {
  return new StillwellError(
    'BAD_REQUEST',
    'Last-Event-ID (lastEventId) is not the id of an event; pass it as it came, or leave it out to start over',
  );
}

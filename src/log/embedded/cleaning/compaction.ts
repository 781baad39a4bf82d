import { rm } from 'node:fs/promises';
import { bufferOf } from '../../records/batch-header.ts';
import { RecordReader } from '../../records/record-reader.ts';
import type { Entry } from '../batch-key.ts';
import type { Partition } from '../partition.ts';
import type { Settings } from '../settings.ts';
import type { Chore, Pause, Surroundings } from './cleaner.ts';
import { Merge } from './merge.ts';
import { type Sighting, Survivors } from './survivors.ts';

const recordsPerPause = 512;

/** Keeps the last record of each key, among those that every reader has passed. */
export const compact: Chore = async (partition, surroundings, pause) => {
  const { catalog, settings, scratchFolder } = surroundings;
  const last = partition.topic.policy === 'compacted' && partition.entryBelow(catalog.unreadFrom(partition));
  if (!last) return Infinity;
  const dueAt = whenDue(partition, last, settings);
  if (settings.now() < dueAt) return dueAt;
  try {
    const survivors = new Survivors(scratchFolder, settings.indexBytesMax, pause);
    await survivors.find(sightings(partition, last.end));
    await rewrite(partition, last, survivors, surroundings, pause);
  } finally {
    await rm(scratchFolder, { recursive: true, force: true });
  }
  return whenDue(partition, last, settings);
};

/** Waiting for as much new as old keeps the work linear. One more pass in each retention lets tombstones go. */
function whenDue(partition: Partition, last: Entry, settings: Settings): number {
  const before = partition.compacted.value;
  const dirtyBytes = last.appendedBytes - (before?.appendedBytes ?? 0);
  if (dirtyBytes > 0 && dirtyBytes >= Math.max(before?.keptBytes ?? 0, settings.dirtyBytesMin)) return 0;
  if (dirtyBytes <= 0 && !before?.keptTombstones) return Infinity;
  const [first = last] = partition.entries(0);
  return (before?.at ?? first.appendedAt) + settings.tombstoneRetentionMs;
}

async function* sightings(partition: Partition, end: number): AsyncGenerator<Sighting[]> {
  let ordinal = 0;
  for (const entry of partition.entries(0, end)) {
    const records = new RecordReader([partition.batch(entry)], 0);
    let chunk: Sighting[] = [];
    for (let record = records.next(); record !== undefined; record = records.next()) {
      if (chunk.push([record.key ? bufferOf(record.key).toString('latin1') : '', ordinal++]) < recordsPerPause)
        continue;
      yield chunk;
      chunk = [];
    }
    yield chunk;
  }
}

/** Goes from old to new, so that wherever it stops, no tombstone has gone before the values that it hides. */
async function rewrite(
  partition: Partition,
  last: Entry,
  survivors: Survivors,
  { catalog, queue, settings }: Surroundings,
  pause: Pause,
): Promise<void> {
  const { tombstoneRetentionMs } = settings;
  const outcome = { appendedBytes: last.appendedBytes, at: settings.now(), keptBytes: 0, keptTombstones: false };
  // It is no longer safe if a group subscribes, or moves back, in the meantime.
  const swap = (merge: Merge, isLast: boolean) =>
    queue.submit((draft) => {
      if (catalog.unreadFrom(partition) < last.end) return false;
      outcome.keptBytes += merge.writeTo(draft);
      if (isLast) draft.set(partition.compacted, outcome);
      return true;
    });

  let merge = new Merge(partition, tombstoneRetentionMs);
  let ordinal = 0;
  for (const entry of partition.entries(0, last.end)) {
    if (!merge.accepts(entry)) {
      if (!(await swap(merge, false))) return;
      merge = new Merge(partition, tombstoneRetentionMs);
    }
    const batch = partition.batch(entry);
    merge.add(entry, batch.length);
    const expired = entry.appendedAt + tombstoneRetentionMs <= outcome.at;
    const records = new RecordReader([batch], 0);
    for (let record = records.next(); record !== undefined; record = records.next()) {
      if (!survivors.covers(ordinal)) await survivors.load(ordinal);
      const isTombstone = record.value === null;
      // Reads rely on the last record to reach the end.
      if (survivors.has(ordinal) && (!isTombstone || !expired || record.offset === partition.end - 1)) {
        merge.keep(record, entry);
        outcome.keptTombstones ||= isTombstone && !expired;
      }
      if (++ordinal % recordsPerPause === 0) await pause();
    }
    await pause();
  }
  await swap(merge, true);
}

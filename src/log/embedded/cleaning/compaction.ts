import { rm } from 'node:fs/promises';
import { RecordReader } from '../../records/record-reader.ts';
import type { Entry } from '../batch-key.ts';
import type { Partition } from '../partition.ts';
import type { Settings } from '../settings.ts';
import type { Chore, Pause, Surroundings } from './cleaner.ts';
import { Merge } from './merge.ts';
import { noKey, Sightings } from './sightings.ts';
import { Survivors } from './survivors.ts';

const recordsPerPause = 512;

/** Keeps the last record of each key, among those that every reader has passed. */
export const compact: Chore = async (partition, surroundings, pause) => {
  const { catalog, settings, scratchFolder } = surroundings;
  const last = partition.topic.policy === 'compacted' && partition.entryBelow(catalog.unreadFrom(partition));
  if (!last) return Infinity;
  const dueAt = whenDue(partition, last, settings);
  if (settings.now() < dueAt) return dueAt;
  try {
    const bytes = dirtyBytes(partition, last) + (partition.compacted.value?.keptBytes ?? 0);
    const survivors = new Survivors(scratchFolder, settings.indexBytesMax, bytes, pause);
    await survivors.find(sightings(partition, last.end));
    await rewrite(partition, last, survivors, surroundings, pause);
  } finally {
    await rm(scratchFolder, { recursive: true, force: true });
  }
  return whenDue(partition, last, settings);
};

function dirtyBytes({ compacted }: Partition, last: Entry): number {
  return Math.max(0, last.appendedBytes - (compacted.value?.appendedBytes ?? 0));
}

/** Waiting for as much new as old keeps the work linear. One more pass in each retention lets tombstones go. */
function whenDue(partition: Partition, last: Entry, settings: Settings): number {
  const before = partition.compacted.value;
  const dirty = dirtyBytes(partition, last);
  if (dirty > 0 && dirty >= Math.max(before?.keptBytes ?? 0, settings.dirtyBytesMin)) return 0;
  if (dirty === 0 && !before?.keptTombstones) return Infinity;
  const [first = last] = partition.entries(0);
  return (before?.at ?? first.appendedAt) + settings.tombstoneRetentionMs;
}

async function* sightings(partition: Partition, end: number): AsyncGenerator<Sightings> {
  const chunk = Sightings.withRoom(0);
  let ordinal = 0;
  for (const entry of partition.entries(0, end)) {
    const records = new RecordReader([partition.batch(entry)], 0);
    for (let record = records.next(); record !== undefined; record = records.next()) {
      const key = record.key ?? noKey;
      chunk.push(ordinal++, key, 0, key.length);
      if (ordinal % recordsPerPause > 0) continue;
      yield chunk;
      chunk.length = 0;
    }
    yield chunk;
    chunk.length = 0;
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

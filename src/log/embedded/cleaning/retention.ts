import type { Entry } from '../batch-key.ts';
import type { Partition } from '../partition.ts';
import type { Chore, Pause, Surroundings } from './cleaner.ts';

/** Commits queue behind each step, so steps are small. */
const stepBatchesMax = 512;
const stepBytesMax = 16 * 1024 * 1024;

/** Moves the start first and frees the space after, so that neither a reader nor a crash finds a hole. */
export const retain: Chore = async (partition, surroundings, pause) => {
  if (partition.topic.policy === 'compacted') return Infinity;
  const dueAt = partition.topic.policy === 'retained' ? await expire(partition, surroundings, pause) : Infinity;
  for (let step = nextToFree(partition); step.length > 0; step = nextToFree(partition)) {
    await surroundings.queue.submit((draft) => {
      for (const entry of step) partition.remove(draft, entry);
    });
    await pause();
  }
  return dueAt;
};

async function expire(partition: Partition, { catalog, queue, settings }: Surroundings, pause: Pause): Promise<number> {
  const retentionMs = partition.topic.internal ? settings.internalRetentionMs : settings.retentionMs;
  let start = partition.start.value;
  let dueAt = Infinity;
  for (const entry of partition.entries(start, catalog.unreadFrom(partition))) {
    const bytesAfter = partition.tail.value.appendedBytes - entry.appendedBytes;
    if (bytesAfter < settings.retentionBytes && settings.now() < entry.appendedAt + retentionMs) {
      dueAt = entry.appendedAt + retentionMs;
      break;
    }
    start = entry.end;
    await pause();
  }
  if (start > partition.start.value) {
    // A group may have subscribed during the walk.
    await queue.submit((draft) => partition.advanceStart(draft, Math.min(start, catalog.unreadFrom(partition))));
  }
  return dueAt;
}

function nextToFree(partition: Partition): Entry[] {
  const step: Entry[] = [];
  for (const entry of partition.entries(0, partition.start.value)) {
    const bytes = entry.appendedBytes - (step[0] ?? entry).appendedBytes;
    if (step.length === stepBatchesMax || bytes > stepBytesMax) break;
    step.push(entry);
  }
  return step;
}

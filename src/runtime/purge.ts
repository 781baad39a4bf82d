import { messageOf } from '../model/errors.ts';
import { partitionId } from '../model/record.ts';
import type { Environment } from './environment.ts';
import type { HostedTask } from './hosted-task.ts';
import { pause } from './patience.ts';

const purgeIntervalMs = 10_000;

/** Repartition topics have no retention, so that nothing unread is lost. This lets go of what has been read. */
export async function purgeConsumed(
  { plan, log, logger }: Environment,
  tasks: ReadonlyMap<string, HostedTask>,
  signal: AbortSignal,
): Promise<void> {
  for (const purged = new Map<string, number>(); ; ) {
    await pause(purgeIntervalMs, signal);
    const below = [...tasks.values()]
      .filter(({ tenure }) => tenure === 'held')
      .flatMap((hosted) => hosted.offsetsOf(hosted.published))
      .filter((place) => !plan.sources.has(place.topic) && place.offset > (purged.get(partitionId(place)) ?? 0));
    try {
      if (below.length > 0) await log.purge(below);
      for (const place of below) purged.set(partitionId(place), place.offset);
    } catch (error) {
      signal.throwIfAborted();
      logger.warn({ cause: messageOf(error) }, 'could not purge the internal topics; will try again');
    }
  }
}

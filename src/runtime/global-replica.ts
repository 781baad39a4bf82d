import type { OffsetRange } from '../log/log.ts';
import { describeLoss } from '../log/out-of-range.ts';
import type { GlobalPlan } from '../plan/plan.ts';
import type { Replica } from '../state/replica.ts';
import type { Environment } from './environment.ts';
import { agreedStart } from './global-start.ts';
import { unlessAborted } from './patience.ts';
import { foreignState, openUnchecked } from './restore.ts';

/** A global table's partitions share one replica, which the folder keeps as the first. */
const slot = 0;

/** Opens what the folder has of a global table, or an empty replica if that cannot be brought up to date. */
export async function openGlobalReplica(
  env: Environment,
  global: GlobalPlan,
  ranges: readonly OffsetRange[],
  onDamage: () => void,
  signal: AbortSignal,
): Promise<Replica> {
  const { source, store } = global;
  const topic = env.layout.topic(source.topic);
  const replica = await openUnchecked(env, store, slot, onDamage);
  try {
    const kept = replica.offsets;
    const isPrefix = kept.every((offset, partition) => offset <= (ranges[partition]?.end ?? -1));
    if (replica.changelogId !== env.layout.contentId(topic.name) || !isPrefix) throw foreignState(store);

    const isBehind = kept.some((offset, partition) => offset < (ranges[partition]?.end ?? 0));
    const mayLackDeletes = isBehind && Date.now() - replica.currentAtMs > topic.tombstoneRetentionMs / 2;
    const lost = kept.flatMap((offset, partition) => {
      const start = ranges[partition]?.start ?? 0;
      return offset < start ? describeLoss({ topic: topic.name, partition, offset }, start) : [];
    });
    if (lost.length > 0) {
      env.logger.warn(
        { store: store.name, cause: lost.join(', ') },
        'a global table goes on with what its topic has left',
      );
    } else if (!mayLackDeletes) {
      const agreed = kept.length === 0 ? await unlessAborted(agreedStart(env, source, signal), signal) : kept;
      for (const [partition, { start }] of ranges.entries())
        replica.move(partition, Math.max(agreed[partition] ?? 0, start));
      replica.keepCount();
      return replica;
    }
  } catch (error) {
    await replica.close();
    throw error;
  }
  env.logger.info({ store: store.name }, 'rebuilding a store that is too old to catch up');
  await replica.close();
  await env.folder.remove(store.name, slot);
  return openGlobalReplica(env, global, ranges, onDamage, signal);
}

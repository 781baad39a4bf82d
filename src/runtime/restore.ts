import { StillwellError } from '../model/errors.ts';
import type { StorePlan } from '../plan/plan.ts';
import { Replica } from '../state/replica.ts';
import type { Environment } from './environment.ts';

/**
 * Opens a store's partition, ready to replay its changelog, which ends at `end`. One that cannot catch up starts
 * empty. After `onDamage`, its owner closes it and opens it again.
 */
export async function openReplica(
  env: Environment,
  store: StorePlan,
  partition: number,
  end: number,
  onDamage: () => void,
): Promise<Replica> {
  const { folder, logger } = env;
  const replica = openUnchecked(env, store, partition);
  try {
    checkReplica(env, store, replica, end);
  } catch (error) {
    await replica.close();
    throw error;
  }
  if (!mayHaveMissedDeletes(env, store, replica, end)) return replica;
  logger.info({ store: store.name, partition }, 'rebuilding a store that is too old to catch up');
  await replica.close();
  await folder.remove(store.name, partition);
  return openReplica(env, store, partition, end, onDamage);
}

export function openUnchecked({ folder, layout }: Environment, store: StorePlan, partition: number): Replica {
  const durable = folder.open(store.name, partition, store.value.textual);
  return new Replica(durable, layout.topic(store.changelog).id, Date.now());
}

/** Refuses local state that is no prefix of this changelog, since replaying onto it would mix two histories. */
function checkReplica(env: Environment, store: StorePlan, replica: Replica, end: number): void {
  if (replica.changelogId === env.layout.topic(store.changelog).id && replica.offset <= end) return;
  throw foreignState(store);
}

export function foreignState(store: StorePlan): StillwellError {
  return new StillwellError(
    'STATE_MISMATCH',
    `the state folder holds store ${store.name} as built from another ${store.changelog} than this log's; ` +
      "check --brokers, or pass another --state-dir, or delete the folder's stores to rebuild them from this log",
  );
}

/** Compaction drops a tombstone in time, and a replica that missed it would keep the row for ever. */
export function mayHaveMissedDeletes(
  { layout }: Environment,
  store: StorePlan,
  replica: Replica,
  end: number,
): boolean {
  // One offset behind is its own commit's marker.
  const isBehind = replica.offset > 0 && end - replica.offset > 1;
  return isBehind && Date.now() - replica.currentAtMs > layout.topic(store.changelog).tombstoneRetentionMs / 2;
}

import { hasCode, StillwellError } from '../model/errors.ts';
import type { StorePlan } from '../plan/plan.ts';
import { Replica } from '../state/replica.ts';
import type { DurableStore } from '../state/row-source.ts';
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
  const replica = await openUnchecked(env, store, partition, onDamage);
  try {
    checkReplica(env, store, replica, end);
  } catch (error) {
    await replica.close();
    throw error;
  }
  replica.offset = Math.max(replica.offset, env.layout.floor({ topic: store.changelog, partition }));
  if (!mayHaveMissedDeletes(env, store, replica, end)) return replica;
  env.logger.info({ store: store.name, partition }, 'rebuilding a store that is too old to catch up');
  await replica.close();
  await env.folder.remove(store.name, partition);
  return openReplica(env, store, partition, end, onDamage);
}

/** Starts empty where the folder's copy is damaged or superseded. The caller holds it against the log. */
export async function openUnchecked(
  { folder, layout, logger }: Environment,
  { name, value, changelog, version }: StorePlan,
  partition: number,
  onDamage: () => void,
): Promise<Replica> {
  const report = ({ code, message }: StillwellError): void =>
    logger.warn({ store: name, partition, code, cause: message }, 'rebuilding a damaged store');
  const open = (): Promise<DurableStore> =>
    folder.open(name, partition, value.textual, (error) => {
      report(error);
      onDamage();
    });
  const openEmpty = (): Promise<DurableStore> => folder.remove(name, partition).then(open);

  let durable = await open().catch((error: unknown) => {
    if (!hasCode(error, 'STORE_DAMAGED')) throw error;
    report(error);
    return openEmpty();
  });
  const { stamp } = durable;
  if (stamp !== undefined && ((stamp.version ?? 1) !== version || layout.isSuperseded(changelog, stamp.changelogId))) {
    logger.info({ store: name, partition, version }, 'rebuilding a store, since its version or its changelog is new');
    await durable.close();
    durable = await openEmpty();
  }
  return new Replica(durable, layout.contentId(changelog), Date.now(), version);
}

/** Refuses local state that is no prefix of this changelog, since replaying onto it would mix two histories. */
function checkReplica(env: Environment, store: StorePlan, replica: Replica, end: number): void {
  if (replica.changelogId === env.layout.contentId(store.changelog) && replica.offset <= end) return;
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
  { log, layout }: Environment,
  store: StorePlan,
  replica: Replica,
  end: number,
): boolean {
  // On Kafka, one offset behind is its own commit's marker.
  const isBehind = replica.offset > 0 && end - replica.offset > Number(log.kind === 'kafka');
  return isBehind && Date.now() - replica.currentAtMs > layout.topic(store.changelog).tombstoneRetentionMs / 2;
}

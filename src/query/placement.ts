import type { StorePlan } from '../plan/plan.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { PartitionStatus } from './answers.ts';
import type { Router } from './router.ts';

/** Who hosts these partitions, and how each is doing by its owner's own account. */
export async function placementOf(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  partitions: readonly number[],
): Promise<PartitionStatus[]> {
  const owners = partitions.map((partition) => runtime.member?.hosts.ownerOf(store.name, partition));
  const hosts = [...new Set(owners)].filter((host) => host !== undefined);
  const statuses = new Map(
    await Promise.all(hosts.map(async (host) => [host, await router.statusesOf(host)] as const)),
  );
  return partitions.map((partition, index): PartitionStatus => {
    const owner = owners[index];
    const active = owner?.url ?? null;
    const tasks = owner === undefined ? [] : statuses.get(owner);
    const task = tasks?.find((status) => status.partition === partition && status.stores.includes(store.name));
    if (task === undefined)
      return { partition, active, standbys: [], state: tasks ? 'unassigned' : 'unreachable', lag: null };
    const { stores: _, ...condition } = task;
    return { ...condition, active, standbys: [] };
  });
}

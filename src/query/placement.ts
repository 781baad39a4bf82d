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
  const owners = partitions.map((partition) => runtime.member?.hosts.ownerOf(store.name, partition) ?? null);
  const urls = [...new Set(owners)].filter((url) => url !== null);
  const statuses = new Map(await Promise.all(urls.map(async (url) => [url, await router.statusesOf(url)] as const)));
  return partitions.map((partition, index): PartitionStatus => {
    const active = owners[index] ?? null;
    const tasks = active === null ? [] : statuses.get(active);
    const task = tasks?.find((status) => status.partition === partition && status.stores.includes(store.name));
    if (task === undefined)
      return { partition, active, standbys: [], state: tasks ? 'unassigned' : 'unreachable', lag: null };
    const { stores: _, ...condition } = task;
    return { ...condition, active, standbys: [] };
  });
}

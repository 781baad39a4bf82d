import type { StorePlan } from '../plan/plan.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { PartitionStatus } from './answers.ts';
import { globalStatus } from './global-reads.ts';
import type { Router } from './router.ts';

/** Who hosts these partitions, and how each is doing by its owner's own account. */
export async function placementOf(
  runtime: Runtime,
  router: Router,
  store: StorePlan,
  partitions: readonly number[],
): Promise<PartitionStatus[]> {
  const global = runtime.globals.copies.get(store.name);
  if (global !== undefined) return partitions.map((partition) => globalStatus(runtime, global, partition));
  const isAsked = ({ name }: { readonly name: string }): boolean => name === store.name;
  const owners = partitions.map((partition) => runtime.member?.hosts.ownerOf(store.name, partition));
  const hosts = [...new Set(owners)].filter((host) => host !== undefined);
  const statuses = new Map(
    await Promise.all(hosts.map(async (host) => [host, await router.statusesOf(host)] as const)),
  );
  return partitions.map((partition, index): PartitionStatus => {
    const owner = owners[index];
    const active = owner?.url ?? null;
    const tasks = owner === undefined ? [] : statuses.get(owner);
    const task = tasks?.find((status) => status.partition === partition && status.stores.some(isAsked));
    if (task === undefined)
      return { partition, active, standbys: [], state: tasks ? 'unassigned' : 'unreachable', lag: null };
    const { stores, ...condition } = task;
    const { name: _, ...times } = stores.find(isAsked) ?? { name: '' };
    return { ...condition, active, standbys: [], ...times };
  });
}

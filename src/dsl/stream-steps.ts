import type { Duration } from '../model/duration.ts';
import { checkName, invalidApp } from '../plan/names.ts';
import type { Callback, SinkNode, StatelessNode } from '../plan/nodes.ts';
import { internalStore } from '../plan/stores.ts';
import { checkCallback, checkCount, checkOptions, checkPositiveSpan } from './checks.ts';
import { type Flow, type GivenCodecs, hashesAlike } from './flow.ts';
import { type GroupOptions, groupOptions } from './grouping.ts';
import { type GivenStore, isTimedStore, stateName, storeName, storeOptions, storeSpec } from './stores.ts';

/** `lost` names the codecs that no longer fit; losing the key's means that keys change. */
export function addStateless(
  from: Flow,
  kind: StatelessNode['kind'],
  where: string,
  callback: unknown,
  lost: GivenCodecs = {},
): Flow {
  const move = from.move ?? ('key' in lost ? {} : undefined);
  return from.to({ kind, callback: checkCallback<Callback>(callback, where), where, ...lost }, move);
}

export function addSplit(from: Flow, branches: object): [name: string, branch: Flow][] {
  const names = Object.keys(branches ?? {});
  // An object lists names that are whole numbers first, whatever the order that they were written in.
  const unfit = names.find((name) => name === 'rest' || /^\d+$/.test(name));
  if (names.length === 0 || unfit !== undefined) {
    throw invalidApp(
      'split() takes named tests, such as { large: (order) => order.cents > 10_000 }; no name may be rest or a number',
    );
  }
  const tests = Object.values(branches).map((test, at) =>
    checkCallback<Callback>(test, `branch ${names[at]} of split()`),
  );
  const split = from.to({ kind: 'split', names, tests });
  return [...names, 'rest'].map((name, outlet) => [name, split.to({ kind: 'branch', outlet })]);
}

export function addMerge(first: Flow, others: readonly Flow[]): Flow {
  const all = [first, ...others];
  const [key, value] = (['key', 'value'] as const).map((part) =>
    all.every(({ node }) => node[part] !== undefined) ? first.node[part] : undefined,
  );
  const merged = first.with(others, { kind: 'merge', key, value }, 'merge()');
  const staysHome = others.every(({ node }) => hashesAlike(node.key, key));
  return staysHome || merged.move ? merged : merged.to({ kind: 'repartition-later' }, {});
}

export function addRepartition(from: Flow, options: object | undefined): Flow {
  const where = 'repartition()';
  const given: GivenCodecs & GroupOptions = checkOptions(options, groupOptions, where);
  if (given.name !== undefined) return from.repartition(given.name, { ...given, keepsNullKeys: true }, where);
  const [key, value] = [from.codec('key', given, where), from.codec('value', given, where)];
  return from.to(
    { kind: 'repartition-later', key, value },
    { partitions: checkCount(given.partitions, `partitions of ${where}`) },
  );
}

export function addTable(from: Flow, given: GivenStore & GivenCodecs, where: string): Flow {
  const [key, value] = [from.codec('key', given, where), from.codec('value', given, where)];
  const store = storeSpec(given, key, value, where);
  return from
    .keyed(storeName(given, where), { key, value }, where)
    .to({ kind: 'table', stores: [store], isTimed: isTimedStore(store), key, value });
}

export const tableOptions = [...storeOptions, 'expiry', 'history'];

export function addDistinct(from: Flow, options: object): Flow {
  const where = 'distinct()';
  const given: GivenCodecs & { name?: string; within?: Duration; id?: unknown } = checkOptions(
    options,
    ['name', 'within', 'id', 'key', 'value'],
    where,
  );
  const name = stateName(given.name, where);
  return from.keyed(name, { ...given, keepsNullKeys: true }, where).to({
    kind: 'distinct',
    id: given.id === undefined ? undefined : checkCallback<Callback>(given.id, `id of ${where}`),
    withinMs: checkPositiveSpan(given.within, `within of ${where}`),
    stores: [internalStore(name)],
    isTimed: true,
    key: from.codec('key', given, where),
  });
}

export function addSink(from: Flow, chosen: unknown, options: object | undefined): void {
  const topic =
    typeof chosen === 'function' ? checkCallback<Callback>(chosen, 'to()') : checkName(chosen, 'the topic of to()');
  const where = typeof topic === 'string' ? `to('${topic}')` : 'to()';
  const given: GivenCodecs & { partition?: unknown } = checkOptions(options, ['key', 'value', 'partition'], where);
  const partition =
    given.partition === undefined
      ? undefined
      : checkCallback<SinkNode['partition']>(given.partition, `partition of ${where}`);
  from.to({
    kind: 'sink',
    topic,
    partition,
    key: from.codec('key', given, where),
    value: from.codec('value', given, where),
  });
}

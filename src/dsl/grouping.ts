import type { AnyCodec } from '../model/codec.ts';
import { checkCount } from './checks.ts';
import type { Flow, GivenCodecs } from './flow.ts';

export interface GroupOptions {
  /** Names the repartition topic. Without it, each store downstream gets its own, named after the store. */
  readonly name?: string;
  /** The repartition topic's partitions, when it is created. The default is its input's count. */
  readonly partitions?: number;
}

export const groupOptions = ['key', 'value', 'name', 'partitions'];

/** Records that are about to be aggregated. */
export interface Grouping {
  readonly key: AnyCodec;
  /** That of the records' values, if one is given or known. */
  readonly value: AnyCodec | undefined;
  /** The call that grouped them, which is where a missing codec belongs. */
  readonly where: string;
  readonly defaultValue: AnyCodec | undefined;
  /** The records on their keys' partitions, through a topic of this name if they must move and have none. */
  readonly flowFor: (name: string, key: AnyCodec) => Flow;
}

export function group(from: Flow, given: GivenCodecs & GroupOptions, where: string): Grouping {
  const key = from.codec('key', given, where);
  checkCount(given.partitions, `partitions of ${where}`);
  let shared: Flow | undefined;
  return {
    key,
    value: given.value ?? from.node.value,
    where,
    defaultValue: from.graph.defaults.value,
    flowFor(name, storeKey) {
      if (given.name === undefined || !from.movesKeys(given))
        return from.keyed(name, { ...given, key: storeKey }, where);
      shared ??= from.repartition(given.name, given, where);
      return shared.keyed(name, { key: storeKey }, where);
    },
  };
}

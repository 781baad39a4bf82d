import { checkName } from '../plan/names.ts';
import type { Callback, StatelessNode } from '../plan/nodes.ts';
import { checkCallback, checkOptions } from './checks.ts';
import { type Flow, flow, type GivenCodecs } from './flow.ts';
import { GroupedStream, type GroupOptions, group } from './grouped-stream.ts';
import type { CodecFor, CodecOption, Codecs, Contract, Knowing, NewCodec, OptionsArgument, Sync } from './types.ts';

export interface KeyValue<K, V> {
  readonly key: K;
  readonly value: V;
}

type BothCodecs<K, V, C extends Codecs> = CodecOption<'key', K, C> & CodecOption<'value', V, C>;
type Keeping<C extends Codecs, Part extends 'key' | 'value'> = Knowing<C, C['known'] & Part>;

/** Events, each with a key that may be null. Callbacks take `(value, key)`. */
export class Stream<K, V, C extends Codecs = Codecs, Entries extends Contract = never> {
  /** For types only. */
  declare readonly contract: Entries;
  readonly [flow]: Flow;

  constructor(from: Flow) {
    this[flow] = from;
  }

  filter<Kept extends V>(keep: (value: V, key: K) => value is Kept): Stream<K, Kept, C>;
  filter(keep: (value: V, key: K) => boolean): Stream<K, V, C>;
  filter(keep: unknown): unknown {
    return new Stream(this.#step('filter', 'filter()', keep, {}));
  }

  /** Changes key and value. A stateful operator after it repartitions first. */
  map<K2, V2>(mapper: (value: V, key: K) => KeyValue<K2, V2>): Stream<K2, V2, Knowing<C, never>> {
    return new Stream(this.#step('map', 'map()', mapper, { key: undefined, value: undefined }));
  }

  mapValues<V2>(mapper: (value: V, key: K) => Sync<V2>): Stream<K, V2, Keeping<C, 'key'>> {
    return new Stream(this.#step('map-values', 'mapValues()', mapper, { value: undefined }));
  }

  /** Groups by the key as it is. Records with a null key are dropped. */
  groupByKey(
    ...options: OptionsArgument<
      GroupOptions & ('key' extends C['known'] ? { key?: CodecFor<K>; value?: CodecFor<V> } : BothCodecs<K, V, C>)
    >
  ): GroupedStream<NonNullable<K>, V, C>;
  groupByKey(options?: object): unknown {
    return new GroupedStream(group(this[flow], options, 'groupByKey()'));
  }

  /** Groups by a new key, through a repartition topic. Records whose new key is null are dropped. */
  groupBy<K2 extends Written | null | undefined, Written = C['key']>(
    selector: (value: V, key: K) => Sync<K2>,
    ...options: OptionsArgument<GroupOptions & NewCodec<'key', Written, C> & CodecOption<'value', V, C>>
  ): GroupedStream<NonNullable<K2>, V, Knowing<C, 'key' | 'value'>>;
  groupBy(selector: unknown, options?: object): unknown {
    const rekeyed = this.#step('select-key', 'groupBy()', selector, { key: undefined });
    return new GroupedStream(group(rekeyed, options, 'groupBy()'));
  }

  /** Writes to a topic, which is created if it is missing. */
  to(topic: string, ...options: OptionsArgument<BothCodecs<K, V, C>>): void;
  to(topic: string, options?: GivenCodecs): void {
    const where = `to('${checkName(topic, 'the topic of to()')}')`;
    const given = checkOptions(options, ['key', 'value'], where);
    const from = this[flow];
    from.to({ kind: 'sink', topic, key: from.codec('key', given, where), value: from.codec('value', given, where) });
  }

  /** `lost` names the codecs that no longer fit; losing the key's means that keys change. */
  #step(kind: StatelessNode['kind'], where: string, callback: unknown, lost: GivenCodecs): Flow {
    const from = this[flow];
    return from.to(
      { kind, callback: checkCallback<Callback>(callback, where), ...lost },
      from.rekeyed || 'key' in lost,
    );
  }
}

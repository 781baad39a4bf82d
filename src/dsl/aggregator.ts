import type { AnyCodec } from '../model/codec.ts';
import { countCodec } from '../model/codecs/index.ts';
import type { Duration } from '../model/duration.ts';
import { checkName } from '../plan/names.ts';
import type { Adder, Fold, Windows } from '../plan/nodes.ts';
import { internalStore, type StoreSpec, windowed } from '../plan/stores.ts';
import { checkCallback, checkChoice, checkCodec, checkOptions } from './checks.ts';
import type { Flow, GivenCodecs, Step } from './flow.ts';
import type { Grouping } from './grouping.ts';
import { type GivenStore, isTimedStore, storeOptions, storeSpec } from './stores.ts';
import { shapeOf } from './windows.ts';

export interface GivenAggregation extends GivenStore, GivenCodecs {
  readonly initial?: unknown;
  readonly add?: unknown;
  readonly subtract?: unknown;
  readonly merge?: unknown;
  readonly retention?: Duration | undefined;
  readonly emit?: 'update' | 'close' | undefined;
  readonly late?: string | undefined;
}

/** What is aggregated: one grouping or several, of a stream or of a table, in windows or not. */
export class Aggregator {
  readonly #groupings: readonly [Grouping, ...Grouping[]];
  readonly #over: 'stream' | 'table' | Windows;

  constructor(groupings: readonly [Grouping, ...Grouping[]], over: 'stream' | 'table' | Windows) {
    this.#groupings = groupings;
    this.#over = over;
  }

  count(options: object): Flow {
    return this.#build([{ kind: 'count' }], this.#check(options, [], 'count()'), countCodec);
  }

  reduce(add: unknown, subtract: unknown, options: object): Flow {
    const given = this.#check(options, ['value'], 'reduce()');
    const fold: Fold = {
      kind: 'reduce',
      add: checkCallback<Adder>(add, 'reduce()'),
      subtract: this.#over === 'table' ? checkCallback<Adder>(subtract, 'the subtractor of reduce()') : undefined,
    };
    const [{ value, defaultValue }] = this.#groupings;
    return this.#build([fold], given, checkCodec(given.value ?? value ?? defaultValue, 'value', 'reduce()'));
  }

  /** A cogroup has been given its adders already. */
  aggregate(options: object, adders?: readonly Adder[]): Flow {
    const over = this.#over;
    const own = [
      ...(adders ? [] : ['add']),
      ...(over === 'table' ? ['subtract'] : []),
      ...(typeof over === 'object' && over.kind === 'session' ? ['merge'] : []),
    ];
    const given = this.#check(options, ['value', 'initial', ...own], 'aggregate()');
    const callback = <F>(name: keyof GivenAggregation): F => checkCallback<F>(given[name], `${name} of aggregate()`);
    const shared = {
      kind: 'aggregate',
      initial: callback<() => unknown>('initial'),
      subtract: own.includes('subtract') ? callback<Adder>('subtract') : undefined,
      merge: own.includes('merge') ? callback<Adder>('merge') : undefined,
    } as const;
    const folds = (adders ?? [callback<Adder>('add')]).map((add): Fold => ({ ...shared, add }));
    return this.#build(
      folds,
      given,
      checkCodec(given.value ?? this.#groupings[0].defaultValue, 'value', 'aggregate()'),
    );
  }

  #check(options: object, own: readonly string[], where: string): GivenAggregation {
    const over = this.#over;
    const bounds = over === 'table' ? [] : over === 'stream' ? ['expiry'] : ['retention', 'emit', 'late'];
    return checkOptions(options, [...storeOptions, ...own, ...bounds], where);
  }

  #build(folds: readonly Fold[], given: GivenAggregation, value: AnyCodec): Flow {
    const where = `${folds[0]?.kind}()`;
    const [{ key }] = this.#groupings;
    const store = storeSpec(given, key, value, where);
    const [first, ...others] = this.#groupings.map((grouping, port) =>
      grouping.flowFor(port === 0 ? store.name : `${store.name}-${port + 1}`, key),
    ) as [Flow, ...Flow[]];
    if (typeof this.#over === 'string') {
      const kind = this.#over === 'table' ? 'table-aggregate' : 'aggregate';
      return first.with(others, { kind, folds, stores: [store], isTimed: isTimedStore(store), key, value }, where);
    }
    const result = first.with(others, this.#inWindows(this.#over, folds, store, given), where);
    if (given.late === undefined) return result;
    const topic = checkName(given.late, `the late topic of ${where}`);
    for (const [port, value] of this.#inputCodecs().entries()) {
      result.to({ kind: 'sink', outlet: 1 + port, topic, key, value });
    }
    return result;
  }

  #inWindows(windows: Windows, folds: readonly Fold[], store: StoreSpec, given: GivenAggregation): Step {
    const where = `${folds[0]?.kind}()`;
    const rows = windowed(store, shapeOf(windows, store.name, given.retention, where));
    const inputs = windows.kind === 'sliding' ? this.#inputCodecs() : undefined;
    const kept = inputs ? [internalStore(`${store.name}-records`, ...inputs)] : [];
    return {
      kind: 'window-aggregate',
      windows,
      folds,
      inputValues: this.#groupings.map(({ value }, port) => inputs?.[port] ?? value),
      emitsOnClose: checkChoice(given.emit, ['update', 'close'], `emit of ${where}`) === 'close',
      stores: [rows, ...kept],
      isTimed: true,
      key: rows.rowKey,
      value: store.value,
    };
  }

  #inputCodecs(): AnyCodec[] {
    return this.#groupings.map(({ value, defaultValue, where }) => checkCodec(value ?? defaultValue, 'value', where));
  }
}

import type { StoreSpec } from '../plan/stores.ts';
import type { Graph } from './flow.ts';
import type { Contract } from './types.ts';

/** The key under which a store's builder keeps it, out of users' sight. */
export const declared = Symbol('declared');

export interface Declaration {
  readonly graph: Graph;
  readonly spec: StoreSpec;
}

/**
 * A table that every instance holds whole, so that a stream can join it on any key.
 * @ts-expect-error One that knows more can stand for one that knows less, which the compiler cannot derive. */
export class GlobalTable<out K, out V, in Entries extends Contract = never> {
  /** For types only. */
  declare readonly contract: Entries;
  /** For types only. */
  declare readonly globalRows: { readonly key: K; readonly value: V };
  readonly [declared]: Declaration;

  constructor(declaration: Declaration) {
    this[declared] = declaration;
  }
}

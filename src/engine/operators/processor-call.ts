import { hasCode } from '../../model/errors.ts';
import { callbackError, settled } from '../operator.ts';

/** The record or the scheduled run that a processor is called for. */
export interface Occasion {
  readonly key: unknown;
  readonly timestamp: number;
}

/** The call into a processor that is under way. Its context works only during one, and so only inside a commit. */
export class ProcessorCall {
  readonly #where: string;
  #occasion: Occasion | undefined;
  #failure: { readonly thrown: unknown } | undefined;

  constructor(where: string) {
    this.#where = where;
  }

  /** A failure that the processor catches, or wraps in an error of its own, is thrown all the same. */
  run(occasion: Occasion, call: () => unknown): void {
    this.#occasion = occasion;
    try {
      settled(call(), this.#where);
    } catch (thrown) {
      this.#failure ??= { thrown };
    }
    const failure = this.#failure;
    this.#occasion = this.#failure = undefined;
    if (failure) throw failure.thrown;
  }

  /** What fails downstream may have done half its work, so it fails the call. */
  forward(send: (occasion: Occasion) => void): void {
    this.#guard(send, () => true);
  }

  /** A processor may deal with a key that a store refuses, but not with a failed disk. */
  useStore<T>(use: (occasion: Occasion) => T): T {
    return this.#guard(use, (thrown) => hasCode(thrown, 'STORAGE_FAILED'));
  }

  #guard<T>(act: (occasion: Occasion) => T, failsCall: (thrown: unknown) => boolean): T {
    if (this.#occasion === undefined) throw callbackError(this.#where, 'used its context after it had returned');
    try {
      return act(this.#occasion);
    } catch (thrown) {
      if (failsCall(thrown)) this.#failure ??= { thrown };
      throw thrown;
    }
  }
}

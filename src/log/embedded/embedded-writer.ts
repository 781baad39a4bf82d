import { messageOf, StillwellError } from '../../model/errors.ts';
import type { PartitionOffset } from '../../model/record.ts';
import type { Transaction, Writer } from '../log.ts';

/** Commits in turn, until it is replaced or a commit fails. */
export class EmbeddedWriter implements Writer {
  readonly #id: string;
  readonly #commit: Writer['commit'];
  #last: Promise<unknown> = Promise.resolve();
  #ended: string | undefined;

  constructor(id: string, commit: Writer['commit']) {
    this.#id = id;
    this.#commit = commit;
  }

  commit(transaction: Transaction): Promise<PartitionOffset[]> {
    const committed = this.#last.then(() => {
      if (this.#ended !== undefined) throw new StillwellError('FENCED', `writer ${this.#id} ${this.#ended}`);
      return this.#commit(transaction);
    });
    this.#last = committed.catch((error) => {
      this.#ended ??= `ended with a failure, and must be claimed again: ${messageOf(error)}`;
    });
    return committed;
  }

  fence(): void {
    this.#ended = 'was replaced by a later claim of its id';
  }
}

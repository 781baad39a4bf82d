import { limits } from '../model/limits.ts';

const requestsMax = 8;
const questionsPerRequestMax = 256;
const requestBytesMax = 1024 * 1024;
/** What a waiting question costs, however short it is. */
const overheadBytes = 1024;

/** Gives the answers to the first few questions, or to all. */
export type Post = (questions: readonly string[]) => Promise<unknown[]>;

interface Pending {
  readonly json: string;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: unknown) => void;
}

const sizeOf = ({ json }: Pending): number => json.length + overheadBytes;

/** The questions for one peer. Those of one turn of the event loop travel as one request. */
export class PeerQueue {
  readonly #post: Post;
  readonly #onIdle: () => void;
  readonly #queue: Pending[] = [];
  #queuedBytes = 0;
  #requests = 0;
  #isDue = false;

  constructor(post: Post, onIdle: () => void) {
    this.#post = post;
    this.#onIdle = onIdle;
  }

  ask(question: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#queuedBytes >= limits.peerQueueBytesMax) throw new Error('too many questions wait for it already');
      const pending = { json: JSON.stringify(question), resolve, reject };
      this.#queue.push(pending);
      this.#queuedBytes += sizeOf(pending);
      if (this.#isDue) return;
      this.#isDue = true;
      setImmediate(() => {
        this.#isDue = false;
        this.#flush();
      });
    });
  }

  #flush(): void {
    while (this.#queue.length > 0 && this.#requests < requestsMax) void this.#send(this.#nextBatch());
    if (this.#requests === 0 && !this.#isDue) this.#onIdle();
  }

  #nextBatch(): Pending[] {
    let bytes = 0;
    let count = 0;
    for (const pending of this.#queue) {
      if (count === questionsPerRequestMax || (count > 0 && bytes + sizeOf(pending) > requestBytesMax)) break;
      bytes += sizeOf(pending);
      count++;
    }
    this.#queuedBytes -= bytes;
    return this.#queue.splice(0, count);
  }

  async #send(batch: readonly Pending[]): Promise<void> {
    this.#requests++;
    try {
      const answers = await this.#post(batch.map(({ json }) => json));
      for (const [index, answer] of answers.entries()) batch[index]?.resolve(answer);
      const rest = batch.slice(answers.length);
      this.#queue.unshift(...rest);
      for (const pending of rest) this.#queuedBytes += sizeOf(pending);
    } catch (error) {
      // Those behind would fare no better, and their askers may know another instance by now.
      for (const { reject } of [...batch, ...this.#queue.splice(0)]) reject(error);
      this.#queuedBytes = 0;
    }
    this.#requests--;
    this.#flush();
  }
}

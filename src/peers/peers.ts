import { Agent } from 'undici';

const answerTimeoutMs = 5000;
const questionsPerRequestMax = 256;

interface Pending {
  readonly question: unknown;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/** Asks other instances. Questions to one peer within one turn of the event loop travel as one request. */
export class Peers {
  readonly #origin: string;
  readonly #agent = new Agent({
    connections: 16,
    connectTimeout: answerTimeoutMs,
    headersTimeout: answerTimeoutMs,
    bodyTimeout: answerTimeoutMs,
  });
  readonly #waiting = new Map<string, Pending[]>();

  /** `origin` names the app and its log, so that a stranger at a former peer's address refuses. */
  constructor(origin: string) {
    this.#origin = origin;
  }

  ask(url: string, question: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      let batch = this.#waiting.get(url);
      if (batch === undefined || batch.length >= questionsPerRequestMax) {
        batch = [];
        this.#waiting.set(url, batch);
        setImmediate((full: Pending[]) => this.#send(url, full), batch);
      }
      batch.push({ question, resolve, reject });
    });
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #send(url: string, batch: readonly Pending[]): Promise<void> {
    if (this.#waiting.get(url) === batch) this.#waiting.delete(url);
    try {
      const { origin, pathname: path } = new URL(`${url}/peer`);
      const { statusCode, body } = await this.#agent.request({
        origin,
        path,
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ origin: this.#origin, questions: batch.map(({ question }) => question) }),
      });
      const { answers, detail } = (await body.json()) as { answers?: unknown[]; detail?: string };
      if (answers?.length !== batch.length) throw new Error(detail ?? `it answered with status ${statusCode}`);
      for (const [index, { resolve }] of batch.entries()) resolve(answers[index]);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}

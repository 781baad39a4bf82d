import { Agent } from 'undici';

const answerTimeoutMs = 5000;
const questionsPerRequestMax = 256;

export interface Peer {
  readonly url: string;
  /** Only that process takes it, so a stranger at a former peer's address refuses. */
  readonly peerSecret: string;
}

interface Pending {
  readonly question: unknown;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/** Asks other instances. Questions to one peer within one turn of the event loop travel as one request. */
export class Peers {
  readonly #agent = new Agent({
    connections: 16,
    connectTimeout: answerTimeoutMs,
    headersTimeout: answerTimeoutMs,
    bodyTimeout: answerTimeoutMs,
  });
  /** By the peer's secret. */
  readonly #waiting = new Map<string, Pending[]>();

  ask(peer: Peer, question: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      let batch = this.#waiting.get(peer.peerSecret);
      if (batch === undefined || batch.length >= questionsPerRequestMax) {
        batch = [];
        this.#waiting.set(peer.peerSecret, batch);
        setImmediate((full: Pending[]) => this.#send(peer, full), batch);
      }
      batch.push({ question, resolve, reject });
    });
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #send({ url, peerSecret }: Peer, batch: readonly Pending[]): Promise<void> {
    if (this.#waiting.get(peerSecret) === batch) this.#waiting.delete(peerSecret);
    try {
      const { origin, pathname: path } = new URL(`${url}/peer`);
      const { statusCode, body } = await this.#agent.request({
        origin,
        path,
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ secret: peerSecret, questions: batch.map(({ question }) => question) }),
      });
      const { answers, detail } = (await body.json()) as { answers?: unknown[]; detail?: string };
      if (answers?.length !== batch.length) throw new Error(detail ?? `it answered with status ${statusCode}`);
      for (const [index, { resolve }] of batch.entries()) resolve(answers[index]);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}

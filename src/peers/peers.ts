import { Agent } from 'undici';
import { messageOf } from '../model/errors.ts';
import { type Peer, PeerGone, type Peers } from './peer.ts';

const answerTimeoutMs = 5000;
const questionsPerRequestMax = 256;
const timeouts = { connectTimeout: answerTimeoutMs, headersTimeout: answerTimeoutMs, bodyTimeout: answerTimeoutMs };

interface Pending {
  readonly question: unknown;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (error: unknown) => void;
}

/** Asks other instances. Questions to one peer within one turn of the event loop travel as one request. */
export class HttpPeers implements Peers {
  readonly #agent = new Agent({ connections: 16, ...timeouts });
  readonly #probeAgent = new Agent(timeouts);
  /** By the peer's incarnation. */
  readonly #waiting = new Map<string, Pending[]>();

  ask(peer: Peer, question: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      let batch = this.#waiting.get(peer.incarnation);
      if (batch === undefined || batch.length >= questionsPerRequestMax) {
        batch = [];
        this.#waiting.set(peer.incarnation, batch);
        setImmediate((full: Pending[]) => this.#send(peer, full), batch);
      }
      batch.push({ question, resolve, reject });
    });
  }

  async probe(peer: Peer, question: unknown): Promise<unknown> {
    const [answer] = await post(this.#probeAgent, peer, [question]);
    return answer;
  }

  async close(): Promise<void> {
    await Promise.all([this.#agent.destroy(), this.#probeAgent.destroy()]);
  }

  async #send(peer: Peer, batch: readonly Pending[]): Promise<void> {
    if (this.#waiting.get(peer.incarnation) === batch) this.#waiting.delete(peer.incarnation);
    try {
      const answers = await post(
        this.#agent,
        peer,
        batch.map(({ question }) => question),
      );
      for (const [index, { resolve }] of batch.entries()) resolve(answers[index]);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}

async function post(agent: Agent, { url, incarnation }: Peer, questions: readonly unknown[]): Promise<unknown[]> {
  const { origin, pathname: path } = new URL(`${url}/peer`);
  const headers = { 'content-type': 'application/json' };
  const { statusCode, body } = await agent
    .request({ origin, path, method: 'POST', headers, body: JSON.stringify({ incarnation, questions }) })
    .catch((error: NodeJS.ErrnoException) => {
      throw error.code === 'ECONNREFUSED' ? new PeerGone(messageOf(error)) : error;
    });
  const { answers, code, detail } = (await body.json()) as { answers?: unknown[]; code?: string; detail?: string };
  if (code === 'NOT_A_PEER') throw new PeerGone('another process has its address now');
  if (answers?.length !== questions.length) throw new Error(detail ?? `it answered with status ${statusCode}`);
  return answers;
}

import { logIn, type Send } from './log-in.ts';
import type { Sasl } from './security.ts';

/** Of a session's length. */
const renewalShare = 0.8;
/** A broker turns down a second renewal within a second. */
const renewalMsMin = 1000;

/** One socket's login. A broker drops a socket that sends a request after its session has ended (KIP-368). */
export class SaslSession {
  readonly #broker: string;
  readonly #sasl: Sasl;
  #dueAt = Number.POSITIVE_INFINITY;

  constructor(broker: string, sasl: Sasl) {
    this.#broker = broker;
    this.#sasl = sasl;
  }

  /** Whether to `renew` before the next request. Never while a login is under way. */
  get isDue(): boolean {
    return performance.now() >= this.#dueAt;
  }

  async renew(send: Send): Promise<void> {
    this.#dueAt = Number.POSITIVE_INFINITY;
    const sessionMs = await logIn(this.#broker, this.#sasl, send);
    if (sessionMs > 0) this.#dueAt = performance.now() + Math.max(sessionMs * renewalShare, renewalMsMin);
  }
}

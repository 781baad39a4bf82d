import { messageOf, StillwellError } from '../../model/errors.ts';
import { exchangeOf } from './exchange.ts';
import { AccessError, ConnectionError, HangUpError, KafkaError } from './kafka-error.ts';
import { type Address, type Broker, type ClientOptions, type Connection, createBroker } from './kafkajs.ts';
import { SaslSession } from './security/sasl-session.ts';
import { tlsRefusal } from './security/tls-refusal.ts';
import { providerMsMax } from './security/tokens.ts';
import type { Api } from './wire.ts';

const connectTimeoutMs = 4000;
/** A broker may have to ask a directory or an identity provider. */
const loginTimeoutMs = 10_000;
const requestTimeoutMsDefault = 30_000;
/** Failed logins cost a broker, and may lock the account. */
const refusalPauseMs = 1000;

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** One socket, served in order. It never reconnects: after a failure or a silence, all its calls reject. */
export class BrokerSocket {
  readonly #name: string;
  readonly #broker: Broker;
  readonly #connection: Connection;
  readonly #session: SaslSession | undefined;
  #ready: Promise<void>;
  readonly #pending = new Set<(error: Error) => void>();
  #failure: Error | undefined;
  #spentAt = Number.POSITIVE_INFINITY;

  constructor(address: Address, options: ClientOptions) {
    this.#name = formatAddress(address);
    this.#broker = createBroker(address, options, connectTimeoutMs);
    const pool = this.#broker.connectionPool;
    this.#connection = pool.pool[0];
    pool.send = (exchange) =>
      this.#watch(() => this.#connection.send(exchange), exchange.requestTimeout ?? requestTimeoutMsDefault);

    // Bytes that are not Kafka's would otherwise throw inside the socket's listener, and end the process.
    const processData = this.#connection.processData.bind(this.#connection);
    this.#connection.processData = (data) => {
      try {
        processData(data);
      } catch {
        this.#lose("the answer is not in Kafka's protocol");
      }
    };
    this.#session = options.sasl && new SaslSession(this.#name, options.sasl);
    this.#ready = this.#connect();
    this.#ready.catch(() => {});
  }

  /** Whether a new socket should take its place. */
  get isSpent(): boolean {
    return performance.now() >= this.#spentAt;
  }

  async send<Response>(api: Api<Response>, timeoutMs?: number): Promise<Response> {
    // The login queues behind what is in flight, as this request would have.
    if (this.#session?.isDue) this.#ready = this.#logIn(timeoutMs);
    await this.#ready;
    return this.#exchange(api, timeoutMs);
  }

  async #exchange<Response>(api: Api<Response>, timeoutMs: number | undefined): Promise<Response> {
    const served = this.#broker.versions[api.key];
    if (served === undefined || api.version < served.minVersion || api.version > served.maxVersion) {
      throw new StillwellError(
        'BROKER_REFUSED',
        `${this.#name} does not serve version ${api.version} of ${api.name}; Stillwell needs a broker of Kafka 3.0 or later`,
      );
    }
    return (await this.#broker.connectionPool.send(exchangeOf(api, timeoutMs))) as Response;
  }

  close(reason: Error): void {
    if (this.#failure === undefined)
      this.#spentAt = performance.now() + (reason instanceof AccessError ? refusalPauseMs : 0);
    this.#failure ??= reason;
    for (const reject of this.#pending) reject(this.#failure);
    this.#connection.requestQueue.destroy();
    // With an error, so that kafkajs also clears the timer of a connect in progress.
    this.#connection.socket?.destroy(reason);
  }

  async #connect(): Promise<void> {
    try {
      await this.#watch(() => this.#broker.connect(), connectTimeoutMs);
      this.#connection.socket
        ?.setNoDelay(true)
        .once('close', () => this.#lose('the connection was closed', HangUpError));
    } catch (error) {
      this.#lose(messageOf(error));
      throw this.#failure;
    }
    await this.#logIn(loginTimeoutMs);
  }

  async #logIn(timeoutMs = requestTimeoutMsDefault): Promise<void> {
    const session = this.#session;
    if (session === undefined) return;
    try {
      await this.#watch(() => session.renew((api) => this.#exchange(api, timeoutMs)), timeoutMs + providerMsMax);
    } catch (error) {
      if (error instanceof AccessError) this.close(error);
      else this.#lose(messageOf(error));
      throw this.#failure;
    }
  }

  #watch<Result>(call: () => Promise<Result>, timeoutMs: number): Promise<Result> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.#lose(`no answer in ${timeoutMs / 1000} s`), timeoutMs);
      const settle =
        <Value>(finish: (value: Value) => void) =>
        (value: Value) => {
          clearTimeout(timer);
          this.#pending.delete(fail);
          finish(value);
        };
      const fail: (error: Error) => void = settle(reject);
      this.#pending.add(fail);
      call().then(settle(resolve), (error: Error & { code?: number }) => {
        if (error.name.startsWith('KafkaJSConnection')) this.close(this.#lossOf(error));
        else fail(error.name === 'KafkaJSProtocolError' ? new KafkaError(error.code ?? -1) : error);
      });
    });
  }

  #lose(cause: string, Kind = ConnectionError): void {
    this.close(new Kind(`${this.#name}: ${cause}`));
  }

  #lossOf({ name, code, message }: Error & { code?: unknown }): ConnectionError {
    if (name === 'KafkaJSConnectionClosedError' || code === 'ECONNRESET' || code === 'EPIPE') {
      return new HangUpError(`${this.#name}: the connection was closed without an answer`);
    }
    const cause = code === 'ECONNREFUSED' ? 'the connection was refused' : message.replace('Connection error: ', '');
    return (
      tlsRefusal(this.#name, this.#connection.socket, code, cause) ?? new ConnectionError(`${this.#name}: ${cause}`)
    );
  }
}

import { messageOf, StillwellError } from '../../model/errors.ts';
import { ConnectionError, KafkaError } from './kafka-error.ts';
import {
  type Address,
  type Broker,
  type ClientOptions,
  type Connection,
  createBroker,
  type Exchange,
} from './kafkajs.ts';
import { type Api, WireReader, WireWriter } from './wire.ts';

const connectTimeoutMs = 4000;
const requestTimeoutMsDefault = 30_000;

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** One socket, served in order. It never reconnects: after a failure or a silence, all its calls reject. */
export class BrokerSocket {
  readonly #name: string;
  readonly #broker: Broker;
  readonly #connection: Connection;
  readonly #ready: Promise<void>;
  readonly #pending = new Set<(error: Error) => void>();
  #failure: Error | undefined;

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
    this.#ready = this.#connect();
    this.#ready.catch(() => {});
  }

  get isOpen(): boolean {
    return this.#failure === undefined;
  }

  async send<Response>(api: Api<Response>, timeoutMs?: number): Promise<Response> {
    await this.#ready;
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
    this.#failure ??= reason;
    for (const reject of this.#pending) reject(this.#failure);
    this.#connection.requestQueue.destroy();
    // With an error, so that kafkajs also clears the timer of a connect in progress.
    this.#connection.socket?.destroy(reason);
  }

  async #connect(): Promise<void> {
    try {
      await this.#watch(() => this.#broker.connect(), connectTimeoutMs);
      this.#connection.socket?.setNoDelay(true).once('close', () => this.#lose('the connection was closed'));
    } catch (error) {
      const refusedLogin = error instanceof Error && error.name === 'KafkaJSSASLAuthenticationError';
      if (refusedLogin) this.close(new StillwellError('BROKER_REFUSED', `${this.#name}: ${error.message}`));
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
        if (error.name.startsWith('KafkaJSConnection')) this.#lose(causeOf(error));
        else fail(error.name === 'KafkaJSProtocolError' ? new KafkaError(error.code ?? -1) : error);
      });
    });
  }

  #lose(cause: string): void {
    this.close(new ConnectionError(`${this.#name}: ${cause}`));
  }
}

function causeOf(error: Error & { code?: unknown }): string {
  if (error.code === 'ECONNREFUSED') return 'the connection was refused';
  if (error.name === 'KafkaJSConnectionClosedError') return 'the connection was closed without an answer';
  return error.message.replace('Connection error: ', '');
}

function exchangeOf<Response>(api: Api<Response>, requestTimeout: number | undefined): Exchange {
  const writer = new WireWriter(api.flexible).tags();
  api.body(writer);
  const buffer = writer.finish();
  return {
    request: {
      apiKey: api.key,
      apiVersion: api.version,
      apiName: api.name,
      encode: async () => ({ buf: buffer, buffer }),
    },
    response: {
      async decode(payload) {
        const reader = new WireReader(payload, api.flexible).tags();
        return { answer: api.read(reader), clientSideThrottleTime: reader.throttleMs };
      },
      parse: async ({ answer }: { answer: Response }) => answer,
    },
    requestTimeout,
  };
}

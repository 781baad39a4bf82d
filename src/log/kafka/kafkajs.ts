import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { messageOf } from '../../model/errors.ts';
import type { KafkaSecurity } from './security/security.ts';

// The only file that loads kafkajs. It takes the two layers below the public API, which is why the version is
// pinned: they give framing, TLS and SCRAM, with none of the stock client's retries.

export interface ClientOptions extends KafkaSecurity {
  readonly clientId: string;
}

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Exchange {
  readonly request: {
    readonly apiKey: number;
    readonly apiVersion: number;
    readonly apiName: string;
    encode(): Promise<{ buf: Buffer; buffer: Buffer }>;
  };
  readonly response: {
    decode(payload: Buffer): Promise<{ clientSideThrottleTime: number }>;
    parse(decoded: never): Promise<unknown>;
  };
  readonly requestTimeout?: number;
}

export interface Connection {
  readonly socket?: Socket;
  readonly requestQueue: { readonly pending: unknown[]; scheduleCheckPendingRequests(): void; destroy(): void };
  send(exchange: Exchange): Promise<unknown>;
  processData(data: Buffer): void;
}

export interface Broker {
  readonly versions: Record<number, { minVersion: number; maxVersion: number } | undefined>;
  readonly connectionPool: { readonly pool: [Connection, Connection]; send(exchange: Exchange): Promise<unknown> };
  connect(): Promise<void>;
}

const load = createRequire(import.meta.url);
const ConnectionPool: new (options: object) => Broker['connectionPool'] = load('kafkajs/src/network/connectionPool');
const BrokerClient: new (options: object) => Broker = load('kafkajs/src/broker');
const openSocket: (options: object) => Socket = load('kafkajs/src/network/socketFactory')();

const ignore = () => {};
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore, namespace: () => logger };

export function createBroker(address: Address, options: ClientOptions, connectionTimeout: number): Broker {
  const connectionPool = new ConnectionPool({
    ...address,
    clientId: options.clientId,
    logger,
    socketFactory: (target: object) => openSocket({ ...target, ssl: options.tls?.() }),
    connectionTimeout,
    // Its own check polls ten times a second, and leaves a silent socket in use.
    enforceRequestTimeout: false,
  });

  // With nothing to send, kafkajs would rearm a 1 ms timer for ever.
  const queue = connectionPool.pool[0].requestQueue;
  const schedule = queue.scheduleCheckPendingRequests.bind(queue);
  queue.scheduleCheckPendingRequests = () => {
    if (queue.pending.length > 0) schedule();
  };
  return new BrokerClient({ connectionPool, logger });
}

interface ScramStep {
  readonly request: { encode(): Promise<Buffer> };
  readonly response: { parse(bytes: Buffer): Promise<unknown> };
}

/** Rejects as `exchange` does. Gives what is wrong with the broker's own proof, if anything is. */
export async function scram(
  mechanism: 'SCRAM-SHA-256' | 'SCRAM-SHA-512',
  username: string,
  password: string,
  exchange: (message: Uint8Array) => Promise<Buffer>,
): Promise<string | undefined> {
  const provider = load(`kafkajs/src/broker/saslAuthenticator/scram${mechanism.slice(-3)}`)({ username, password });
  let exchanged: Promise<Buffer> | undefined;
  const saslAuthenticate = async ({ request, response }: ScramStep) => {
    exchanged = exchange((await request.encode()).subarray(4)); // Without its length
    return response.parse(await exchanged);
  };
  const doubt = await provider({ logger, saslAuthenticate }).authenticate().catch(messageOf);
  // kafkajs has kept only the message of an exchange that failed.
  await exchanged;
  return doubt;
}

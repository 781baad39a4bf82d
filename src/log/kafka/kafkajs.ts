import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import type { KafkaConfig } from 'kafkajs';

// The only file that loads kafkajs. It takes the two layers below the public API, which is why the version is
// pinned: they give framing, TLS and SASL, with none of the stock client's retries.

export interface ClientOptions extends Pick<KafkaConfig, 'ssl' | 'sasl'> {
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
const socketFactory: unknown = load('kafkajs/src/network/socketFactory')();

const ignore = () => {};
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore, namespace: () => logger };

export function createBroker(address: Address, options: ClientOptions, connectionTimeout: number): Broker {
  const connectionPool = new ConnectionPool({
    ...address,
    clientId: options.clientId,
    ssl: options.ssl,
    // kafkajs writes its authenticator into this object.
    sasl: options.sasl && { ...options.sasl },
    logger,
    socketFactory,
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

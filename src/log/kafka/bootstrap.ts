import { hasCode, messageOf, StillwellError } from '../../model/errors.ts';
import { BrokerSocket, formatAddress } from './broker-socket.ts';
import { closedError } from './connections.ts';
import { AccessError, ConnectionError, HangUpError } from './kafka-error.ts';
import type { Address, ClientOptions } from './kafkajs.ts';
import { type Metadata, metadataApi } from './metadata.ts';
import { findMismatch } from './security/mismatch.ts';
import type { KafkaSecurity } from './security/security.ts';

export const lookupTimeoutMs = 4000;

export function parseAddress(text: string): Address {
  const [, bracketed, plain, digits = '9092'] = /^(?:\[([\w:.%]+)\]|([^\s:/,]+))(?::(\d+))?$/.exec(text.trim()) ?? [];
  const host = bracketed ?? plain;
  const port = Number(digits);
  if (host === undefined || port < 1 || port > 65_535) {
    throw new StillwellError(
      'INVALID_SETTING',
      `${JSON.stringify(text)} is not a broker's address; write host:port, such as localhost:9092`,
    );
  }
  return { host, port };
}

/** Learns the cluster from the addresses given, and makes sure that those it advertises can be used from here. */
export async function bootstrap(
  seeds: readonly Address[],
  options: ClientOptions,
  signal?: AbortSignal,
): Promise<Metadata> {
  if (seeds.length === 0) throw new StillwellError('INVALID_SETTING', 'no broker is given; name one as host:port');

  async function askAny(
    addresses: readonly Address[],
    clusterId: string | undefined,
    explain: (causes: string) => string,
  ) {
    signal?.throwIfAborted();
    const sockets: BrokerSocket[] = [];
    let isOver = false;
    const open: Open = (address, { tls, sasl }) => {
      if (isOver) throw closedError();
      const socket = new BrokerSocket(address, { clientId: options.clientId, tls, sasl });
      sockets.push(socket);
      return socket;
    };
    const close = () => {
      isOver = true;
      for (const socket of sockets) socket.close(closedError());
    };
    signal?.addEventListener('abort', close);
    try {
      return await Promise.any(addresses.map((address) => ask(address, options, open, clusterId)));
    } catch (cause) {
      signal?.throwIfAborted();
      throw unreachable(cause as AggregateError, explain);
    } finally {
      signal?.removeEventListener('abort', close);
      close();
    }
  }

  const metadata = await askAny(
    seeds,
    undefined,
    (causes) =>
      `cannot reach Kafka (${causes}); check that a broker is running at that address, and whether it expects TLS or SASL`,
  );
  // One is enough: a broker that has just died stays on the list for some seconds.
  await askAny(
    metadata.brokers,
    metadata.clusterId,
    (causes) =>
      `Kafka answers at ${seeds.map(formatAddress).join(', ')}, but not at the addresses that it advertises (${causes}); set the broker's advertised.listeners to an address that this machine can reach`,
  );
  return metadata;
}

type Open = (address: Address, security: KafkaSecurity) => BrokerSocket;

async function ask(
  address: Address,
  security: KafkaSecurity,
  open: Open,
  clusterId: string | undefined,
): Promise<Metadata> {
  const asked = open(address, security).send(metadataApi([]), lookupTimeoutMs);
  const metadata = await asked.catch(async (error: unknown) => {
    if (!(error instanceof HangUpError)) throw error;
    const mismatch = await findMismatch(formatAddress(address), security, async (other, api) =>
      open(address, other).send(api, lookupTimeoutMs),
    );
    throw mismatch ?? error;
  });
  const fail = (cause: string) => new ConnectionError(`${formatAddress(address)}: ${cause}`);
  if (metadata.brokers.length === 0) throw fail('the broker is still starting');
  if (clusterId !== undefined && metadata.clusterId !== clusterId) throw fail('another cluster answers');
  return metadata;
}

function unreachable(cause: AggregateError, explain: (causes: string) => string): Error {
  const refusal = cause.errors.find((error) => error instanceof AccessError || hasCode(error, 'BROKER_REFUSED'));
  if (refusal !== undefined) return new StillwellError('BROKER_REFUSED', messageOf(refusal));
  return new StillwellError('BROKER_UNREACHABLE', explain(cause.errors.map(messageOf).join('; ')), { cause });
}

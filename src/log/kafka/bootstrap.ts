import { hasCode, messageOf, StillwellError } from '../../model/errors.ts';
import { BrokerSocket, formatAddress } from './broker-socket.ts';
import { closedError } from './connections.ts';
import { ConnectionError } from './kafka-error.ts';
import type { Address, ClientOptions } from './kafkajs.ts';
import { type Metadata, metadataApi } from './metadata.ts';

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
export async function bootstrap(seeds: readonly Address[], options: ClientOptions): Promise<Metadata> {
  if (seeds.length === 0) throw new StillwellError('INVALID_SETTING', 'no broker is given; name one as host:port');
  const metadata = await askAny(seeds, options, undefined).catch(
    unreachable(
      (causes) =>
        `cannot reach Kafka (${causes}); check that a broker is running at that address, and whether it expects TLS or SASL`,
    ),
  );
  // One is enough: a broker that has just died stays on the list for some seconds.
  await askAny(metadata.brokers, options, metadata.clusterId).catch(
    unreachable(
      (causes) =>
        `Kafka answers at ${seeds.map(formatAddress).join(', ')}, but not at the addresses that it advertises (${causes}); set the broker's advertised.listeners to an address that this machine can reach`,
    ),
  );
  return metadata;
}

async function askAny(addresses: readonly Address[], options: ClientOptions, clusterId: string | undefined) {
  const sockets = addresses.map((address) => ({ address, socket: new BrokerSocket(address, options) }));
  try {
    return await Promise.any(
      sockets.map(async ({ address, socket }) => {
        const metadata = await socket.send(metadataApi([]), lookupTimeoutMs);
        const fail = (cause: string) => new ConnectionError(`${formatAddress(address)}: ${cause}`);
        if (metadata.brokers.length === 0) throw fail('the broker is still starting');
        if (clusterId !== undefined && metadata.clusterId !== clusterId) throw fail('another cluster answers');
        return metadata;
      }),
    );
  } finally {
    for (const { socket } of sockets) socket.close(closedError());
  }
}

function unreachable(explain: (causes: string) => string) {
  return (cause: AggregateError): never => {
    const refusal = cause.errors.find((error) => hasCode(error, 'BROKER_REFUSED'));
    throw (
      refusal ?? new StillwellError('BROKER_UNREACHABLE', explain(cause.errors.map(messageOf).join('; ')), { cause })
    );
  };
}

import { AccessError, errorCodes } from '../kafka-error.ts';
import { handshakeApi } from './sasl-requests.ts';
import type { KafkaSecurity } from './security.ts';

type Handshake = ReturnType<typeof handshakeApi>;
/** Sends one request to the same address, on a new socket. */
type Probe = (security: KafkaSecurity, api: Handshake) => Promise<ReturnType<Handshake['read']>>;

/**
 * A broker that expects other security hangs up without a word. Every listener answers a handshake for no mechanism,
 * so that finds out what it expects, and sends no credentials.
 */
export async function findMismatch(
  broker: string,
  { tls, sasl }: KafkaSecurity,
  probe: Probe,
): Promise<AccessError | undefined> {
  const ask = (security: KafkaSecurity) => probe(security, handshakeApi('')).catch((error: Error) => error);
  const same = await ask({ tls });
  if (same instanceof AccessError) return same;
  if (!(same instanceof Error)) {
    if (sasl !== undefined || same.code !== errorCodes.UNSUPPORTED_SASL_MECHANISM) return undefined;
    return new AccessError(
      `Kafka at ${broker} asks for a login; set --kafka-sasl to one of ${same.offered.join(', ')}`,
    );
  }

  const other = await ask({ tls: tls ? undefined : () => ({}) });
  // A certificate that is not trusted is a sign of TLS too.
  if (other instanceof Error && !(other instanceof AccessError)) return undefined;
  return new AccessError(
    tls
      ? `Kafka at ${broker} does not use TLS; give the port of its TLS listener, or leave out --kafka-tls, --kafka-ca and --kafka-cert`
      : `Kafka at ${broker} expects TLS; add --kafka-tls, or --kafka-ca if a private authority signed its certificate`,
  );
}

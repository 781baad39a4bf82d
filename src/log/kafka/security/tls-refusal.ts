import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { AccessError } from '../kafka-error.ts';

/** Words a socket's error for the user, if it says that one side does not accept the other's certificate. */
export function tlsRefusal(
  broker: string,
  socket: Socket | undefined,
  code: unknown,
  cause: string,
): AccessError | undefined {
  if (typeof code !== 'string') return undefined;
  // Typed as an Error, but Node.js puts the code there.
  const distrust: unknown = (socket as TLSSocket | undefined)?.authorizationError;
  if (code === distrust) {
    return new AccessError(
      `the certificate of Kafka at ${broker} is not trusted (${cause.trim()}); ${remedyFor(code)}`,
    );
  }
  const [, alert] = /^ERR_SSL_.*?ALERT_(.*)/.exec(code) ?? [];
  if (alert === undefined) return undefined;
  const remedy = /CERTIFICATE|UNKNOWN_CA/.test(alert)
    ? 'give --kafka-cert and --kafka-key, of a valid certificate from an authority that the broker trusts'
    : "check that it allows TLS 1.2 or later, and whether it needs --kafka-cert and --kafka-key; the broker's log says more";
  const said = alert.toLowerCase().replaceAll('_', ' ');
  return new AccessError(`Kafka at ${broker} refuses the TLS connection (${said}); ${remedy}`);
}

function remedyFor(code: string): string {
  switch (code) {
    case 'ERR_TLS_CERT_ALTNAME_INVALID':
      return 'use a name that the certificate holds, in --brokers and in its advertised.listeners';
    case 'CERT_HAS_EXPIRED':
    case 'CERT_NOT_YET_VALID':
      return "renew it, or set this machine's clock right";
    default:
      return 'give the certificate of the authority that signed it as --kafka-ca';
  }
}

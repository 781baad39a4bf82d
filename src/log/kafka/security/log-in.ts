import { messageOf } from '../../../model/errors.ts';
import { AccessError, ConnectionError, errorCodes, KafkaError } from '../kafka-error.ts';
import { scram } from '../kafkajs.ts';
import type { Api } from '../wire.ts';
import { authenticateApi, handshakeApi } from './sasl-requests.ts';
import type { Sasl } from './security.ts';

// Not kafkajs's login, which takes a refused token for an accepted one, and a lost connection for a wrong password.

export type Send = <Response>(api: Api<Response>) => Promise<Response>;

/** Logs in on one socket, for the first time or again. Gives the session's length in ms, or 0 if it has no end. */
export async function logIn(broker: string, sasl: Sasl, send: Send): Promise<number> {
  const { mechanism, username } = sasl;
  // First, since a broker that has had the handshake serves nothing else until the login is over.
  const secret = await sasl.secret().catch((error: unknown) => {
    throw new AccessError(`cannot log in to Kafka at ${broker}: ${messageOf(error)}`);
  });
  await shakeHands(broker, sasl, send);

  const refused = (reason: string): AccessError => {
    sasl.onRefused?.(secret);
    // A broker's plugin may quote what it was sent.
    const said = reason.includes(secret) ? '' : ` (${reason})`;
    const remedy =
      mechanism === 'OAUTHBEARER'
        ? 'check that the token has not expired, and has the issuer, audience and scope that the broker expects'
        : 'check --kafka-username and the password, and that the user is set up for this mechanism';
    return new AccessError(`Kafka at ${broker} refuses the ${mechanism} login${said}; ${remedy}`);
  };
  let sessionMs = 0;
  const exchange = async (message: string | Uint8Array): Promise<Buffer> => {
    const answer = await send(authenticateApi(Buffer.from(message)));
    if (answer.code !== errorCodes.NONE) throw refused(answer.message);
    sessionMs = answer.sessionMs;
    return answer.bytes;
  };

  switch (mechanism) {
    case 'PLAIN':
      await exchange(`\0${username}\0${secret}`);
      break;
    case 'OAUTHBEARER': {
      const pairs = Object.entries({ auth: `Bearer ${secret}`, ...sasl.extensions });
      const objection = await exchange(`n,,\x01${pairs.map(([name, value]) => `${name}=${value}\x01`).join('')}\x01`);
      // RFC 7628, section 3.2.2: a refusal comes as a challenge, without an error code.
      if (objection.length > 0) throw refused(objection.toString());
      break;
    }
    default: {
      const doubt = await scram(mechanism, username, secret, exchange);
      if (doubt !== undefined) {
        throw new AccessError(`${broker} fails its own part of the login (${doubt}); check that it is your broker`);
      }
    }
  }
  return sessionMs;
}

async function shakeHands(broker: string, { mechanism }: Sasl, send: Send): Promise<void> {
  const { code, offered } = await send(handshakeApi(mechanism));
  switch (code) {
    case errorCodes.NONE:
      return;
    case errorCodes.UNSUPPORTED_SASL_MECHANISM:
      throw new AccessError(
        `Kafka at ${broker} does not offer ${mechanism}; set --kafka-sasl to one of ${offered.join(', ')}`,
      );
    case errorCodes.ILLEGAL_SASL_STATE:
      throw new AccessError(
        `Kafka at ${broker} takes no SASL login; leave out --kafka-sasl, or give the port of its SASL listener`,
      );
    default:
      throw new ConnectionError(`${broker}: ${new KafkaError(code).message}`);
  }
}

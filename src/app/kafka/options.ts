import type { Mechanism } from '../../log/kafka/security/security.ts';
import type { KafkaTokenProvider } from '../../log/kafka/security/tokens.ts';

/** How to reach a secured Kafka. Files are read again for each connection or login, so they may be replaced. */
export interface KafkaOptions {
  /** Use TLS. `kafkaCa` and `kafkaCert` imply it. */
  readonly kafkaTls?: boolean | undefined;
  /** The authorities to trust in place of the public ones: a PEM file, or PEM text. */
  readonly kafkaCa?: string | undefined;
  /** This client's certificate, for mutual TLS: a PEM file, or PEM text. */
  readonly kafkaCert?: string | undefined;
  readonly kafkaKey?: string | undefined;
  readonly kafkaKeyPassword?: string | undefined;
  /** The SASL mechanism to log in with. */
  readonly kafkaSasl?: Mechanism | Lowercase<Mechanism> | undefined;
  /** With `kafkaOauthUrl`, the client's id; its secret is then the password. */
  readonly kafkaUsername?: string | undefined;
  readonly kafkaPassword?: string | undefined;
  readonly kafkaPasswordFile?: string | undefined;
  /** Gives OAUTHBEARER's tokens. The command has no flag for it. */
  readonly kafkaToken?: KafkaTokenProvider | undefined;
  readonly kafkaTokenFile?: string | undefined;
  /** A token endpoint, to ask with the client credentials grant. */
  readonly kafkaOauthUrl?: string | undefined;
  readonly kafkaOauthScope?: string | undefined;
  /** SASL extensions to send with a token, as `name=value,...`. */
  readonly kafkaOauthExtensions?: string | undefined;
}

export const kafkaOptionKinds = {
  kafkaTls: 'boolean',
  kafkaCa: 'string',
  kafkaCert: 'string',
  kafkaKey: 'string',
  kafkaKeyPassword: 'string',
  kafkaSasl: 'string',
  kafkaUsername: 'string',
  kafkaPassword: 'string',
  kafkaPasswordFile: 'string',
  kafkaToken: 'function',
  kafkaTokenFile: 'string',
  kafkaOauthUrl: 'string',
  kafkaOauthScope: 'string',
  kafkaOauthExtensions: 'string',
} as const satisfies Record<keyof KafkaOptions, string>;

import type { ConnectionOptions } from 'node:tls';

export const mechanisms = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'] as const;
export type Mechanism = (typeof mechanisms)[number];

/** Secrets lie behind functions: each use sees the current one, and printing the settings shows none. */
export interface KafkaSecurity {
  readonly tls?: (() => ConnectionOptions) | undefined;
  readonly sasl?: Sasl | undefined;
}

export interface Sasl {
  readonly mechanism: Mechanism;
  readonly username: string;
  /** OAUTHBEARER's own (KIP-342). */
  readonly extensions: Readonly<Record<string, string>>;
  /** The password or the token. A rejection's message is fit to show. */
  secret(): Promise<string>;
  /** A broker has turned this secret down. */
  onRefused?(secret: string): void;
}

type OneOrMore = string | readonly string[] | undefined;

/** Who may use the routes. */
export interface AccessOptions {
  /** Secrets that may read and write. Give two while you replace one. */
  readonly token?: OneOrMore;
  /** Secrets that may only read. */
  readonly readToken?: OneOrMore;
  /** Without a token: names, besides `localhost` and its own, by which clients may address it. `*` is any. */
  readonly allowHost?: OneOrMore;
  /** Web origins whose pages may call it. `*` is any, and needs a token. */
  readonly cors?: OneOrMore;
}

/** Those, and what only a port of the instance's own has. */
export interface HttpOptions extends AccessOptions {
  /** Listen beyond loopback although there is no token. */
  readonly allowAnonymous?: boolean | undefined;
  /** The path of a PEM file with the certificate, and then its chain. With `httpsKey`, the port speaks HTTPS. */
  readonly httpsCert?: string | undefined;
  readonly httpsKey?: string | undefined;
  /** The path of a PEM file with the authorities of other instances' certificates. */
  readonly httpsCa?: string | undefined;
}

export const httpOptionNames: Record<keyof HttpOptions, true> = {
  token: true,
  readToken: true,
  allowHost: true,
  cors: true,
  allowAnonymous: true,
  httpsCert: true,
  httpsKey: true,
  httpsCa: true,
};

import { type Duration, durationMs } from '../model/duration.ts';
import { StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';

export interface ClientOptions {
  /** Some of the app's instances, or a proxy before them. They are tried in this order. */
  readonly urls: string | readonly string[];
  readonly token?: string | undefined;
  /** How long a call may wait and retry, unless it says otherwise. The default is 30s. */
  readonly timeout?: Duration | undefined;
  /** How long an answer may be overdue before another instance is asked. The default is 2s. */
  readonly silenceTimeout?: Duration | undefined;
  /** Every read waits until the writes that this client has finished show in it. */
  readonly readOwnWrites?: boolean | undefined;
  /** Asks each key's owner, which saves a hop. The token then goes to the URLs that the instances advertise. */
  readonly routeToOwners?: boolean | undefined;
  /** Ends every call, those to come too. */
  readonly signal?: AbortSignal | undefined;
  /** In place of the global one, such as to trust another certificate authority. */
  readonly fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export type Config = ReturnType<typeof configOf>;

const names = ['urls', 'token', 'timeout', 'silenceTimeout', 'readOwnWrites', 'routeToOwners', 'signal', 'fetch'];

const invalid = (message: string) => new StillwellError('INVALID_SETTING', message);

export function configOf(options: ClientOptions) {
  const given = [options?.urls ?? []].flat();
  if (given.length === 0) throw invalid("createClient needs urls, such as { urls: 'http://localhost:7070' }");
  const stray = Object.keys(options).find((name) => !names.includes(name));
  if (stray !== undefined) throw invalid(`${stray} is no option of createClient, which takes ${names.join(', ')}`);

  const urls = given.map((text, at) => {
    const url = baseUrlOf(text);
    if (url !== undefined) return url;
    throw invalid(`urls[${at}] must start with http:// or https://, and have no user, query or fragment`);
  });
  const { token, timeout = '30s', silenceTimeout = '2s' } = options;
  // `fetch` would refuse it too, but with the secret in its message.
  if (token !== undefined && !isVisibleAscii(token)) throw invalid('token must be ASCII text without spaces');
  const silenceMs = waitMsOf(silenceTimeout, 'silenceTimeout', 'INVALID_SETTING');
  if (silenceMs === 0) throw invalid('silenceTimeout must be more than 0');
  return {
    ...options,
    urls: [...new Set(urls)],
    timeoutMs: waitMsOf(timeout, 'timeout', 'INVALID_SETTING'),
    silenceMs,
  };
}

export function waitMsOf(duration: Duration, name: string, code: 'INVALID_SETTING' | 'BAD_REQUEST'): number {
  const ms = durationMs(duration, name, code);
  if (ms <= limits.readTimeoutMsMax) return ms;
  throw new StillwellError(code, `${name} may be at most ${limits.readTimeoutMsMax / 1000}s`);
}

export function isVisibleAscii(text: unknown): boolean {
  return typeof text === 'string' && /^[!-~]+$/.test(text);
}

/** What a route's path can be appended to; undefined if the text cannot be an instance's URL. */
export function baseUrlOf(text: string): string | undefined {
  if (!URL.canParse(text)) return undefined;
  const { protocol, username, password, search, hash, origin, pathname } = new URL(text);
  if (!/^https?:$/.test(protocol) || username || password || search || hash) return undefined;
  return origin + pathname.replace(/\/+$/, '');
}

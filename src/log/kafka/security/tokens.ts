import { messageOf } from '../../../model/errors.ts';
import type { Sasl } from './security.ts';

/** Gives an OAuth access token. One with `expiresAt`, in epoch ms, is kept; any other serves one login. */
export type KafkaTokenProvider = (signal: AbortSignal) => IssuedToken | Promise<IssuedToken>;
type IssuedToken = string | { readonly token: string; readonly expiresAt: number };

export const providerMsMax = 10_000;
/** Every socket logs in, so a provider that fails would be asked many times a second. */
const failurePauseMs = 1000;
/** Of a token's life. In between, the old token serves, so a slow or absent provider holds nothing up. */
const renewalShare = 0.5;
const usableShare = 0.9;

/** Shares a provider's tokens among all sockets. */
export function sharedTokens(provider: KafkaTokenProvider): Pick<Sasl, 'secret' | 'onRefused'> {
  let kept: { token: string; renewAt: number; usableUntil: number } | undefined;
  let asking: Promise<string> | undefined;
  let failedAt: number | undefined;

  function renew(): Promise<string> {
    const isPaused = failedAt === undefined || performance.now() - failedAt < failurePauseMs;
    if (asking !== undefined && isPaused) return asking;
    failedAt = undefined;
    asking = ask(provider).then(({ token, expiresAt }) => {
      const now = Date.now();
      const lifeMs = expiresAt - now;
      kept = { token, renewAt: now + lifeMs * renewalShare, usableUntil: now + lifeMs * usableShare };
      asking = undefined;
      return token;
    });
    asking.catch(() => {
      failedAt = performance.now();
    });
    return asking;
  }

  return {
    async secret() {
      if (kept === undefined || Date.now() >= kept.usableUntil) return renew();
      if (Date.now() >= kept.renewAt) void renew();
      return kept.token;
    },
    onRefused(token) {
      // It may have been revoked. A provider whose every token is refused is still not asked for each socket.
      if (kept?.token === token) kept.usableUntil = Math.min(kept.usableUntil, Date.now() + failurePauseMs);
    },
  };
}

async function ask(provider: KafkaTokenProvider): Promise<{ token: string; expiresAt: number }> {
  const patience = new AbortController();
  const { signal } = patience;
  const timer = setTimeout(
    () => patience.abort(new Error(`none came in ${providerMsMax / 1000} s`)),
    providerMsMax,
  ).unref();
  const issued = await new Promise<IssuedToken>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    Promise.resolve(provider(signal)).then(resolve, reject);
  })
    .finally(() => clearTimeout(timer))
    .catch((error: unknown) => {
      // Without the cause: the error of an HTTP client holds its request, and so the credentials.
      throw new Error(`there is no token: ${messageOf(error)}`);
    });
  const { token, expiresAt } = typeof issued === 'string' ? { token: issued, expiresAt: 0 } : { ...issued };
  if (typeof token !== 'string' || !Number.isFinite(expiresAt)) {
    throw new Error('kafkaToken must give a token as text, or as { token, expiresAt } with the time in epoch ms');
  }
  // RFC 6750, section 2.1. A control character would end the token, and begin another field of the login.
  if (!/^[\w.~+/-]+=*$/.test(token)) {
    throw new Error('the token is empty, or has characters that a bearer token cannot; give the bare token');
  }
  return { token, expiresAt };
}

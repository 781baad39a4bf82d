import type { KafkaTokenProvider } from './tokens.ts';

export interface OAuthClient {
  readonly url: URL;
  readonly id: string;
  readonly secret: () => string;
  readonly scope: string | undefined;
}

/** For an answer without `expires_in`, which is optional. */
const lifeSecondsDefault = 60;
/** RFC 6749, section 5.2. Nothing else of an answer is shown, since it may quote the request. */
const errorNames = /^(invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type)$/;

/** OAuth 2.0's client credentials grant (RFC 6749, section 4.4). */
export function tokenEndpoint({ url, id, secret, scope }: OAuthClient): KafkaTokenProvider {
  const endpoint = `${url.origin}${url.pathname}`;
  return async (signal) => {
    const askedAt = Date.now();
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        accept: 'application/json',
        authorization: `Basic ${btoa(`${formEncoded(id)}:${formEncoded(secret())}`)}`,
      },
      body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope !== undefined && { scope }) }),
      redirect: 'manual',
      signal,
    }).catch((error: Error) => {
      const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
      const remedy = 'check --kafka-oauth-url, and name a private authority in NODE_EXTRA_CA_CERTS';
      throw new Error(`cannot reach ${endpoint} (${code ?? message}); ${remedy}`);
    });

    const answer: Record<string, unknown> = Object(await response.json().catch(() => undefined));
    if (response.ok && typeof answer.access_token === 'string') {
      const lifeSeconds = Number(answer.expires_in) > 0 ? Number(answer.expires_in) : lifeSecondsDefault;
      return { token: answer.access_token, expiresAt: askedAt + lifeSeconds * 1000 };
    }
    const name = typeof answer.error === 'string' && errorNames.test(answer.error) ? ` ${answer.error}` : '';
    const remedy = [400, 401, 403].includes(response.status)
      ? "check the client's id (--kafka-username), its secret (the password) and --kafka-oauth-scope"
      : 'check that --kafka-oauth-url is the token endpoint itself, and that it is up';
    throw new Error(`${endpoint} answers ${response.status}${name}, and no access_token; ${remedy}`);
  };
}

function formEncoded(text: string): string {
  return new URLSearchParams({ '': text }).toString().slice(1);
}

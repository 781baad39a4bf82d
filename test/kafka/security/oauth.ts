import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const part = (json) => Buffer.from(JSON.stringify(json)).toString('base64url');
/** How every token here starts. */
export const tokenHeader = part({ alg: 'none' });

/** A token without a signature, which is what a broker takes until it is told of an issuer. */
export function tokenFor(sub, lifeSeconds = 600) {
  const now = Math.floor(Date.now() / 1000);
  return `${tokenHeader}.${part({ sub, iat: now - 600, exp: now + lifeSeconds, jti: randomUUID() })}.`;
}

/** `answer` gets `{ id, secret, form }`, and gives `[status, body, headers?]`. */
export async function startTokenEndpoint(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const basic = atob(request.headers.authorization.replace('Basic ', ''));
    const [id, secret] = basic.split(':').map((it) => new URLSearchParams(`it=${it}`).get('it'));
    requests.push({ id, secret, form: Object.fromEntries(new URLSearchParams(await text(request))) });
    const [status, body, headers] = answer(requests.at(-1));
    response.writeHead(status, { connection: 'close', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}/token`, requests };
}

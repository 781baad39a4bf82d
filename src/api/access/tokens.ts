import { hash, timingSafeEqual } from 'node:crypto';
import type { Access } from '../../app/access.ts';
import { Problem } from '../problem.ts';

/** Digests have one length, so comparing them shows neither a token's length nor its start. */
const digestOf = (token: string): Buffer => hash('sha256', token, 'buffer');

const missing = new Problem('UNAUTHORIZED', 'this route needs a token; send the header Authorization: Bearer TOKEN');
const wrong = new Problem('UNAUTHORIZED', "the token is not one of this instance's; send a --token or a --read-token");
const readOnly = new Problem('READ_ONLY_TOKEN', 'this token may only read; a write needs a --token');

/** Gives the refusal, if any, for a request's Authorization header. */
export function tokenCheck({ tokens, readTokens }: Access) {
  const writers = tokens.map(digestOf);
  const readers = readTokens.map(digestOf);
  return (authorization: string | undefined, writes: boolean): Problem | undefined => {
    const token = /^bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (token === undefined) return missing;
    const shown = digestOf(token);
    if (isAmong(shown, writers)) return undefined;
    if (!isAmong(shown, readers)) return wrong;
    return writes ? readOnly : undefined;
  };
}

function isAmong(shown: Buffer, digests: readonly Buffer[]): boolean {
  return digests.some((digest) => timingSafeEqual(shown, digest));
}

/** RFC 6750's `WWW-Authenticate`, which names no error when no token was tried. */
export function challengeOf(problem: Problem): string | undefined {
  const challenge = 'Bearer realm="stillwell"';
  if (problem === wrong) return `${challenge}, error="invalid_token"`;
  if (problem === readOnly) return `${challenge}, error="insufficient_scope"`;
  return problem.status === 401 ? challenge : undefined;
}

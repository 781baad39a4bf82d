import { createHmac, timingSafeEqual } from 'node:crypto';

// Instances never send each other a token. They show that they have one, in a form that is good for one process
// only, so whoever takes over a former peer's address learns nothing that it could use.

/** The process that a request is meant for. */
export const incarnationHeader = 'stillwell-incarnation';
export const proofHeader = 'stillwell-proof';

/** Each side has its own proof, so that a stranger cannot answer with the one that it was shown. */
export type Side = 'asker' | 'answerer';

/** One for each token, so that any token in common will do while they are being rotated. */
export function proofsOf(tokens: readonly string[], side: Side, incarnation: string): string[] {
  return tokens.map((token) => createHmac('sha256', token).update(`stillwell ${side} ${incarnation}`).digest('hex'));
}

/** Which of the expected proofs a header holds, or -1. */
export function indexOfProof(header: unknown, expected: readonly string[]): number {
  const shown = typeof header === 'string' ? header.split(' ').map((proof) => Buffer.from(proof)) : [];
  return expected.findIndex((proof) =>
    shown.some((bytes) => bytes.length === proof.length && timingSafeEqual(bytes, Buffer.from(proof))),
  );
}

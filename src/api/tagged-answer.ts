import { hash } from 'node:crypto';
import type { FastifyReply } from 'fastify';
import { Type } from 'typebox';
import type { Provenance } from '../model/provenance.ts';
import { type Outlet, OwnAnswer } from './own-answer.ts';

const tagChars = 22;

/** What a `TaggedAnswer` adds to its operation's description. */
export const tagged = {
  headers: {
    'If-None-Match': Type.String({ description: 'Tags of earlier answers, or `*`. If one still holds, it is a 304.' }),
  },
  answerHeaders: { ETag: Type.String({ description: 'Weak, and the same on every instance for the same content.' }) },
  notModified: 'An answer that `If-None-Match` names still holds.',
};

/** A lookup's answer with its ETag. The tag leaves out who read it and when, which is why it is weak. */
export class TaggedAnswer extends OwnAnswer {
  readonly #content: object;
  readonly #from: Provenance;

  constructor(content: object, from: Provenance) {
    super();
    this.#content = content;
    this.#from = from;
  }

  send(reply: FastifyReply, { transfers }: Outlet): void {
    const content = JSON.stringify(this.#content);
    const tag = `"${hash('sha256', content, 'base64url').slice(0, tagChars)}"`;
    // A 304 would pass off the client's `stale: false` as true of now, and a cache would keep a `stale: true`.
    const { stale } = this.#from;
    reply.header('etag', `W/${tag}`).header('cache-control', stale ? 'no-store' : 'no-cache');
    if (!stale && isAmong(tag, reply.request.headers['if-none-match'])) reply.code(304).send();
    else transfers.send(reply, `${content.slice(0, -1)},${JSON.stringify(this.#from).slice(1)}`);
  }
}

/** RFC 9110's weak comparison. No tag holds a quote, so one is found in a list only whole. */
function isAmong(tag: string, list: string | undefined): boolean {
  return list !== undefined && (list === '*' || list.includes(tag));
}

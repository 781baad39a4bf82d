import type { FastifyInstance, FastifyRequest } from 'fastify';
import { quoted } from '../ingest/refusal.ts';
import { StillwellError } from '../model/errors.ts';
import { parseJson } from '../model/json.ts';
import { limits } from '../model/limits.ts';
import { textOf } from '../model/payload.ts';
import { inField } from './field.ts';
import { badRequest, Problem, sendProblem } from './problem.ts';

/** Bodies reach the operations as bytes. Both settings end at `scope`, so a host server keeps its own. */
export function acceptBodies(scope: FastifyInstance): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  scope.setErrorHandler((error: { code?: string }, _request, reply) => {
    switch (error.code) {
      case 'FST_ERR_CTP_BODY_TOO_LARGE': {
        // Closing under a client that is still sending would show it a broken pipe instead of the answer.
        reply.removeHeader('connection');
        const detail = `the body is over ${limits.bodyBytesMax} bytes; send it in several requests`;
        return sendProblem(reply, new Problem('BODY_TOO_LARGE', detail));
      }
      case 'FST_ERR_CTP_INVALID_MEDIA_TYPE':
        return sendProblem(reply, new Problem('UNSUPPORTED_MEDIA_TYPE', 'Content-Type is not a media type'));
      default:
        // Operations answer their own errors, so this one is the server's, such as a refusal by a host's hook.
        throw error;
    }
  });
}

/** The body, and what `formats` calls its media type. */
export function readBody<F>(
  request: FastifyRequest,
  formats: ReadonlyMap<string, F>,
): { bytes: Uint8Array; format: F } {
  const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = request.headers;
  const format = formats.get(type.replace(/;.*/, '').trim().toLowerCase());
  if (format === undefined) {
    const detail = `Content-Type is ${type ? quoted(type) : 'missing'}; it must be ${[...formats.keys()].join(' or ')}`;
    throw new StillwellError('UNSUPPORTED_MEDIA_TYPE', detail);
  }
  if (encoding.toLowerCase() !== 'identity') {
    const detail = `Content-Encoding is ${quoted(encoding)}; send the body uncompressed`;
    throw new StillwellError('UNSUPPORTED_MEDIA_TYPE', detail);
  }
  return { bytes: (request.body as Uint8Array | undefined) ?? new Uint8Array(), format };
}

const jsonOnly = new Map([['application/json', 'json']]);

export function readJson(request: FastifyRequest): unknown {
  const { bytes } = readBody(request, jsonOnly);
  return inField('body', () => parseJson(textOf(bytes).replace(/^\uFEFF/, '')));
}

/** The list in a body of the form `{"NAME": [...]}`. */
export function readList(request: FastifyRequest, name: string): unknown[] {
  const body = readJson(request);
  const remedy = `send {"${name}": [...]}`;
  if (typeof body !== 'object' || body === null || Array.isArray(body)) {
    throw badRequest(`the body is not an object; ${remedy}`);
  }
  const stray = Object.keys(body).find((field) => field !== name);
  if (stray !== undefined) throw badRequest(`${quoted(stray)} is no field of this body; ${remedy}`);
  const list = (body as Record<string, unknown>)[name];
  if (!Array.isArray(list)) throw badRequest(`${name} is ${list === undefined ? 'missing' : 'no array'}; ${remedy}`);
  return list;
}

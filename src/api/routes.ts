import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Service } from '../app/service.ts';
import { limits } from '../model/limits.ts';
import { acceptBodies } from './body.ts';
import { docs } from './docs.ts';
import type { Operation, Request } from './operation.ts';
import { operations } from './operations/all.ts';
import { Problem, sendError, sendProblem } from './problem.ts';
import { QueryString } from './query-string.ts';
import { openApiOf } from './spec.ts';

export type Scope = FastifyInstance;

/** Every route of an instance, as an encapsulated plugin. */
export async function routes(scope: Scope, { service }: { service: Service }): Promise<void> {
  const document = { ...(await openApiOf(service.plan)), ...(scope.prefix && { servers: [{ url: scope.prefix }] }) };
  const spec: Operation = { method: 'GET', url: '/openapi.json', query: {}, describe: () => [], serve: () => document };

  acceptBodies(scope);
  for (const operation of [...operations, spec]) {
    scope.route({
      method: operation.method,
      url: operation.url,
      bodyLimit: limits.bodyBytesMax,
      // Out of a host server's own spec.
      schema: { hide: true },
      handler: handlerOf(service, operation),
    });
  }
  await scope.register(docs, { document });
}

function handlerOf(service: Service, operation: Operation) {
  const parameters = Object.keys(operation.query);
  return (request: Request, reply: FastifyReply): void => {
    try {
      const answer = operation.serve(service, request, QueryString.of(request.url, parameters));
      if (answer instanceof Promise) {
        answer.then((settled) => send(reply, settled)).catch((error) => sendError(reply, error, service.logger));
      } else {
        send(reply, answer);
      }
    } catch (error) {
      sendError(reply, error, service.logger);
    }
  };
}

/** As text, which a host's serializer and `preSerialization` hooks leave alone. */
function send(reply: FastifyReply, answer: unknown): void {
  if (answer instanceof Problem) sendProblem(reply, answer);
  else reply.type('application/json; charset=utf-8').send(JSON.stringify(answer));
}

import swagger, { type StaticDocumentSpec } from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import type { FastifyInstance } from 'fastify';

/** `/docs`: Swagger UI from the installed package. In its own scope, this `swagger` only shadows a host's. */
export async function docs(scope: FastifyInstance, { document }: { document: object }): Promise<void> {
  await scope.register(swagger, { mode: 'static', specification: { document } as StaticDocumentSpec });
  await scope.register(swaggerUi, {
    routePrefix: '/docs',
    indexPrefix: scope.prefix,
    uiConfig: { layout: 'BaseLayout' },
    uiHooks: {
      // The viewer's own copy of the spec would pass through a host's `preSerialization` hooks.
      onRequest(request, reply, done) {
        if (request.routeOptions.url?.endsWith('/docs/json')) reply.redirect('../openapi.json');
        else done();
      },
    },
    theme: { title: 'Stillwell API' },
  });
}

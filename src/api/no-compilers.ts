function refuse(): never {
  throw new Error('this server compiles no schemas; check the input in the operation');
}

/** The operations check their own input and send text, so Fastify need not load Ajv and its serializer at each start. */
export const noCompilers = { compilersFactory: { buildValidator: refuse, buildSerializer: refuse } };

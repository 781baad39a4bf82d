import type { Exchange } from './kafkajs.ts';
import { type Api, WireReader, WireWriter } from './wire.ts';

/** A request in the form that kafkajs sends. */
export function exchangeOf<Response>(api: Api<Response>, requestTimeout: number | undefined): Exchange {
  const writer = new WireWriter(api.flexible).tags();
  api.body(writer);
  const buffer = writer.finish();
  return {
    request: {
      apiKey: api.key,
      apiVersion: api.version,
      apiName: api.name,
      encode: async () => ({ buf: buffer, buffer }),
    },
    response: {
      async decode(payload) {
        const reader = new WireReader(payload, api.flexible).tags();
        return { answer: api.read(reader), clientSideThrottleTime: reader.throttleMs };
      },
      parse: async ({ answer }: { answer: Response }) => answer,
    },
    requestTimeout,
  };
}

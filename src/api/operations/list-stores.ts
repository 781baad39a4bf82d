import { Type } from 'typebox';
import type { AnyCodec } from '../../model/codec.ts';
import { exposedStores } from '../exposed-stores.ts';
import type { Operation } from '../operation.ts';
import { orNull } from '../schemas/types.ts';
import { storeViews } from '../store-views.ts';

const codecSchema = Type.Object({ codec: Type.String(), schema: Type.Unknown({ description: 'A JSON Schema.' }) });

const storeSchema = Type.Object({
  name: Type.String(),
  kind: Type.String({ enum: Object.keys(storeViews) }),
  partitions: orNull(Type.Integer(), 'Null until the topics are known.'),
  partitioner: Type.String(),
  key: codecSchema,
  value: codecSchema,
});

export const listStores: Operation = {
  method: 'GET',
  url: '/stores',
  query: {},

  describe: () => [
    {
      url: '/stores',
      operationId: 'listStores',
      tag: 'instance',
      summary: 'List the stores',
      answer: Type.Object({ stores: Type.Array(storeSchema) }),
      problems: [],
    },
  ],

  serve: (service) => ({
    stores: exposedStores(service.plan).map((store) => ({
      name: store.name,
      kind: store.kind,
      partitions: service.partitionCount(store) ?? null,
      partitioner: store.partitioner,
      key: render(store.key),
      value: render(store.value),
    })),
  }),
};

function render({ name, schema }: AnyCodec): object {
  return { codec: name, schema };
}

import { codec, start, topology } from 'stillwell';
import { expect, onTestFinished } from 'vitest';
import { silentLogger } from '../../src/model/logger.ts';
import { brokers, silenceTimeout, uniqueName } from '../support/kafka.ts';
import { tempDir } from '../support/temp-dir.ts';
import { client } from './shop.ts';

/** For `describe.each`. */
export const sites = [
  { name: 'the embedded log', count: 1, options: {} },
  ...(brokers ? [{ name: 'two instances on Kafka', count: 2, options: { brokers, silenceTimeout } }] : []),
];

/** Runs the app that `build` makes of the topic `input`. Requests take turns over the instances. */
export async function run({ count, options }, build) {
  const app = topology(uniqueName('kinds'), { key: codec.string(), value: codec.string() });
  const input = `${app.id}.in`;
  build(app, input, { partitions: 4, writable: true });
  const startOne = async () => {
    const handle = await start(app, {
      stateDir: tempDir(),
      commitInterval: 10,
      port: 0,
      logger: silentLogger,
      ...options,
    });
    onTestFinished(() => handle.close());
    return handle;
  };
  const handles = await Promise.all(Array.from({ length: count }, startOne));
  const clients = handles.map(({ url }) => client(url));
  let turn = 0;
  const next = () => clients[turn++ % count];

  for (const { name, kind } of (await next().get('/stores')).body.stores) {
    for (const { get } of kind === 'global' ? [] : clients) {
      const owners = async () => {
        const { partitions } = (await get(`/cluster/stores/${name}`)).body;
        return partitions.every(({ state }) => state === 'running') && new Set(partitions.map((p) => p.active)).size;
      };
      await expect.poll(owners).toBe(count);
    }
  }

  return {
    input,
    handles,
    get: (path) => next().get(path),
    post: (path, body) => next().post(path, body),
    /** Resolves once these stores show the records. */
    async produce(records, ...stores) {
      const { position } = await handles[0].produce(input, records);
      for (const store of stores)
        expect((await next().get(`/stores/${store}?after=${position}&timeout=60s`)).status).toBe(200);
    },
    /** The lists named `field` of every page. */
    async pages(path, field) {
      const pages = [];
      for (let cursor = ''; cursor !== undefined; ) {
        const { body } = await next().get(path + cursor);
        expect(body).toHaveProperty(field);
        pages.push(body[field]);
        cursor = body.next === null ? undefined : `&cursor=${body.next}`;
      }
      return pages;
    },
  };
}

export async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

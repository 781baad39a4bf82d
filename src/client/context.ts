import { StillwellError } from '../model/errors.ts';
import { Catalog, type Described, namesOf } from './catalog.ts';
import { type Call, Instances } from './instances.ts';
import type { Config } from './options.ts';
import { OwnWrites } from './own-writes.ts';
import { Owners } from './owners.ts';
import { badRequest } from './problem.ts';

/** What the calls of one client share. */
export class Context {
  readonly instances: Instances;
  readonly owners: Owners;
  readonly ownWrites: OwnWrites | undefined;
  readonly #stores: Catalog;
  readonly #topics: Catalog;

  constructor(config: Config) {
    this.instances = new Instances(config);
    this.owners = new Owners(this.instances);
    this.ownWrites = config.readOwnWrites ? new OwnWrites() : undefined;
    this.#stores = new Catalog(this.instances, 'stores');
    this.#topics = new Catalog(this.instances, 'topics');
  }

  async store(call: Call, name: string, index?: string): Promise<Described> {
    const store = await this.#stores.find(call, name, index);
    if (store === undefined) {
      const detail = `there is no store ${JSON.stringify(name)}; the stores are ${this.#stores.names}`;
      throw new StillwellError('STORE_NOT_FOUND', detail);
    }
    if (index === undefined || store.indexes.has(index)) return store;
    throw badRequest(`store ${name} has no index ${JSON.stringify(index)}; its indexes are ${namesOf(store.indexes)}`);
  }

  async topic(call: Call, name: string): Promise<Described> {
    const topic = await this.#topics.find(call, name);
    if (topic !== undefined) return topic;
    // Only an instance knows whether the topic is unknown or not writable. A write of no records makes it say.
    if (/^\w[\w.-]*$/.test(name)) {
      const message = () => ({ path: `/topics/${name}/records`, body: '{"records":[]}' });
      await this.instances.json<{ count: number }>(call, 'count', { message });
    }
    const detail = `no source ${JSON.stringify(name)} takes writes; those that do are ${this.#topics.names}`;
    throw new StillwellError('TOPIC_NOT_FOUND', detail);
  }
}

import { Group } from './group.ts';
import { groupApis } from './group-apis.ts';
import { recordApis } from './record-apis.ts';
import { topicApis } from './topic-apis.ts';
import { transactionApis } from './transaction-apis.ts';
import { Transactions } from './transactions.ts';

/** By name and version, so that a request in a form that it does not know fails at once. */
const apis = { ...topicApis, ...recordApis, ...groupApis, ...transactionApis };

/** A Kafka cluster in memory. It answers the very requests that `src/log/kafka` sends. */
export class Broker {
  #groups = new Map();
  topics = new Map();
  transactions = new Transactions(this);
  sockets = new Set();
  isUp = true;
  /** Whether it checks writers' epochs and members' generations. */
  fences = true;

  /** `observer` hears of transactions and the group's changes. */
  constructor({ clock, dice, observer = {}, nodes = 1, latencyMs = 1, splitsBatches = false }) {
    Object.assign(this, { clock, dice, observer, nodes, latencyMs, splitsBatches });
  }

  partition(topic, partition) {
    return this.topics.get(topic)?.partitions[partition];
  }

  group(name) {
    if (!this.#groups.has(name)) this.#groups.set(name, new Group(this));
    return this.#groups.get(name);
  }

  delayMs() {
    return this.latencyMs * this.dice.between(0.2, 1.8);
  }

  markerDelayMs() {
    return this.delayMs() * (this.dice.chance(0.02) ? 20 : 1);
  }

  /** A handler returns its response, or calls `reply` when it has one. */
  serve({ name, version }, request, client, reply) {
    const handler = apis[`${name} ${version}`];
    if (handler === undefined) throw new Error(`the simulated broker does not serve version ${version} of ${name}`);
    const response = handler(this, request, reply, client);
    if (response !== undefined) reply(response);
  }

  stop() {
    this.isUp = false;
    for (const socket of this.sockets) socket.reset();
    for (const group of this.#groups.values()) group.unload();
  }

  start() {
    this.isUp = true;
    for (const group of this.#groups.values()) group.load();
  }
}

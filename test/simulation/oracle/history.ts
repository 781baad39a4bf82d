import { decode, outputsOf, outputTopics, put, show, sources, stores } from './model.ts';

const line = ({ topic, key, value }) => `${topic} ${key}=${value}`;

/**
 * Follows the broker's commits. For each partition of each store, it computes from the input alone what the rows are
 * after each transaction. Those are the partition's `states`: the only things that a read may ever show.
 */
export class History {
  #violate;
  #shards = new Map();
  /** The committed records of the sources and outputs, by topic and then by id. */
  #records = new Map([...sources, ...outputTopics].map((topic) => [topic, new Map()]));
  onNewOwner = () => {};

  constructor(partitions, violate) {
    this.#violate = violate;
    for (const store of stores) {
      const shards = Array.from({ length: partitions }, (_, partition) => ({
        label: `${store.name}/${partition}`,
        partition,
        inputs: [],
        states: [{ offset: 0, rows: new Map() }],
        logged: new Map(),
      }));
      this.#shards.set(store, shards);
    }
  }

  shardsOf(store) {
    return this.#shards.get(store);
  }

  recordOf(topic, id) {
    return this.#records.get(topic).get(id);
  }

  /** A transaction must hold exactly what follows from the input that it moves past. */
  onCommit({ writer, records: raw, offsets }) {
    const records = raw.flatMap((record) => decode(record) ?? []);
    const due = [];
    for (const store of stores) {
      for (const shard of this.shardsOf(store)) {
        const own = (topic) => (it) => it.topic === topic && it.partition === shard.partition;
        const moved = offsets.findLast(own(store.input));
        const changes = records.filter(own(store.changelog));
        if (moved) due.push(...this.#advance(store, shard, moved).flatMap(outputsOf));
        if (moved || changes.length > 0) this.#compareChangelog(shard, changes, writer);
        shard.inputs.push(...records.filter(own(store.input)));
      }
    }
    const [made, wanted] = [records.filter(({ topic }) => outputTopics.includes(topic)), due].map((outputs) =>
      outputs.map(line).sort().join(', '),
    );
    if (made !== wanted) this.#violate('exactly once', `${writer} committed the outputs [${made}] for [${wanted}]`);
    for (const record of records) {
      if (this.#records.get(record.topic)?.has(record.id))
        this.#violate('exactly once', `${writer} committed ${line(record)} a second time`);
      this.#records.get(record.topic)?.set(record.id, record);
    }
  }

  get isAllProcessed() {
    const isDone = ({ inputs, states }) => inputs.every(({ offset }) => offset < states.at(-1).offset);
    return [...this.#shards.values()].flat().every(isDone);
  }

  /** Starts again from the clients' own accounts, and gives each store's final rows. */
  conclude(writes) {
    const stored = writes.flatMap(({ topic, records, outcome }) => {
      const found = records.filter(({ id }) => this.recordOf(topic, id));
      const allowed = { acknowledged: [records.length], refused: [0], unknown: [0, records.length] }[outcome];
      if (!allowed.includes(found.length))
        this.#violate(
          'writes',
          `write ${records[0].id} is ${outcome}; ${found.length} of ${records.length} are stored`,
        );
      return found.map((record) => ({ ...record, topic }));
    });
    const all = [...stored, ...stored.flatMap(outputsOf)];
    for (const [topic, committed] of this.#records) {
      const [has, wanted] = [[...committed.values()], all.filter((it) => it.topic === topic)];
      if (has.map(line).sort().join() !== wanted.map(line).sort().join())
        this.#violate(
          'exactly once',
          `${topic} ends with other records than it should: ${has.length} for ${wanted.length}`,
        );
    }
    const placeOf = ({ topic, id, value }) => this.recordOf(topic, id ?? value)?.offset;
    return new Map(
      stores.map((store) => {
        const inputs = all.filter(({ topic }) => topic === store.input).sort((a, b) => placeOf(a) - placeOf(b));
        return [store, folded(store, new Map(), inputs)];
      }),
    );
  }

  #advance(store, { label, inputs, states }, { offset, client }) {
    const last = states.at(-1);
    if (offset < last.offset)
      this.#violate('exactly once', `${client} took the input of ${label} back from ${last.offset} to ${offset}`);
    const taken = inputs.filter((it) => it.offset >= last.offset && it.offset < offset);
    taken.sort((a, b) => a.offset - b.offset);
    if (offset > last.offset) states.push({ offset, rows: folded(store, last.rows, taken), by: client });
    if (taken.length > 0 && last.by !== client) this.onNewOwner(store, taken.at(-1).key, last.by);
    return taken;
  }

  #compareChangelog({ label, states, logged }, changes, writer) {
    for (const { key, value } of changes) put(logged, key, value);
    const [has, wanted] = [logged, states.at(-1).rows].map(show);
    if (has !== wanted)
      this.#violate('exactly once', `${writer} left ${has} in the changelog of ${label}, for ${wanted}`);
  }
}

function folded({ fold }, before, inputs) {
  const rows = new Map(before);
  for (const { key, value } of inputs) put(rows, key, fold(rows.get(key), value));
  return rows;
}

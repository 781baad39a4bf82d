import { parsePosition } from '../../../src/model/position.ts';
import { show } from './model.ts';

/** Judges each answer by the states that had been committed when it was given. */
export class ReadJudge {
  #history;
  #violate;
  /** For each partition, the latest state that finished reads must have come from. */
  #shown = new Map();
  /** What was written before any instance started. */
  backlog = [];

  constructor(history, violate) {
    this.#history = history;
    this.#violate = violate;
  }

  /** Call it when a read is sent, and its result with the answer. `after` holds writes, and `position` is a read's. */
  begin({ label, store, key, after, position, consistency }) {
    const shards = this.#history.shardsOf(store);
    const before = shards.map((shard) => ({ shown: this.#shown.get(shard) ?? 0, last: shard.states.length - 1 }));
    return (answer) => {
      const fail = (rule, text) => this.#violate(rule, `${label} ${text}`);
      const { stale, role } = answer.from ?? answer;
      if (stale && consistency === 'active') fail('fresh reads', 'got a stale answer, though it refused them');
      if (role === 'standby' && !stale) fail('fresh reads', 'got an answer from a standby that is not marked stale');
      const isMiss = key !== undefined && answer.row === undefined;
      if (isMiss && stale) fail('no false miss', 'got a miss from a copy that is not a confirmed owner');
      const views = key === undefined ? viewsOfPage(shards, answer, fail) : [viewOfLookup(shards, key, answer)];
      const writes = [...after, ...(isMiss || key === undefined ? this.backlog : [])];
      const owed = writes.flatMap(({ topic, records }) => (topic === store.source ? records : []));
      const inputs = owed.map(({ id }) => this.#history.recordOf(store.input, id));
      if (
        key === undefined ? inputs.includes(undefined) : owed.some((it, at) => !inputs[at] && store.keyOf(it) === key)
      )
        fail('after', 'was answered before a write that it must show had reached its store');
      for (const view of views) {
        const own = inputs.filter((it) => it?.partition === view.shard.partition && (key ?? it.key) === it.key);
        const offset = Math.max(...[position, answer.from?.position].map((it) => offsetIn(it, store, view.shard)));
        this.#judge({ ...view, offset, stale, isMiss, inputs: own, ...before[view.shard.partition] }, fail);
      }
    };
  }

  #judge({ shard, seen, matches, stale, isMiss, inputs, shown, last, servedBy, offset }, fail) {
    const { label, states } = shard;
    const first = (test) => states.findIndex(test) >>> 0;
    // An owner may still be waiting to hear of its own last commit, but never of another's.
    const confirmed = servedBy === undefined || servedBy.includes(`//${states[last].by?.[0]}`) ? last - 1 : last;
    const freshness = isMiss ? 'no false miss' : 'fresh reads';
    const demands = [
      [0, 'committed reads', 'which no transaction has committed'],
      [stale ? 0 : shown, freshness, 'as fresh, which is behind what an earlier read showed'],
      [stale ? 0 : confirmed, freshness, 'as fresh, which is behind what had been committed before it'],
      [
        first((state) => inputs.every((it) => it.offset < state.offset)),
        'after',
        'which lacks a write that it must show',
      ],
      [first((state) => state.offset >= offset), 'positions', `which is behind the position ${offset}`],
    ];
    let at = 0;
    for (const [atLeast, rule, text] of demands) {
      for (at = Math.max(at, atLeast); at < states.length && !matches(states[at].rows); ) at++;
      if (at >= states.length)
        return fail(rule, `shows ${seen} of ${label}, ${text}; it is ${show(states.at(-1).rows)}`);
    }
    this.#shown.set(shard, Math.max(this.#shown.get(shard) ?? 0, at));
  }
}

function viewOfLookup(shards, key, { row, from: { partition, servedBy } }) {
  return {
    shard: homeOf(shards, key) ?? shards[partition],
    seen: `${key}=${row?.value ?? 'nothing'}`,
    matches: (rows) => rows.get(key) === row?.value,
    servedBy,
  };
}

/** All rows of one partition must be of one state, so half a transaction does not pass. */
function viewsOfPage(shards, { rows }, fail) {
  for (const { key } of rows) if (!homeOf(shards, key)) fail('committed reads', `shows ${key}, which no input has`);
  return shards.map((shard) => {
    const seen = show(rows.flatMap(({ key, value }) => (homeOf(shards, key) === shard ? [[key, value]] : [])));
    return { shard, seen, matches: (state) => show(state) === seen };
  });
}

function offsetIn(position, { input }, shard) {
  const places = position === undefined ? [] : parsePosition('simulated', position);
  return places.find(({ topic, partition }) => topic === input && partition === shard.partition)?.offset ?? 0;
}

function homeOf(shards, key) {
  return shards.find(({ inputs }) => inputs.some((record) => record.key === key));
}

import { users } from './app.ts';
import { show, stores } from './oracle/model.ts';

const refusals = ['UNAVAILABLE', 'NOT_READY', 'CLOSED', 'BROKER_UNREACHABLE', 'DIED'];
/** A forward and a barrier may each take a moment, however short the timeout. */
const overtimeMs = 1500;

/** Writes and reads through any instance, and gives every answer to the oracle. */
export class Clients {
  #world;
  #dice;
  #ids = 0;
  #reads = 0;
  /** Of each store's last lookup. */
  #positions = new Map();
  writes = [];
  waiting = 0;
  /** Once it is set, every read waits this long, and no request to a sound instance may fail. */
  patienceMs;

  constructor(world) {
    this.#world = world;
    this.#dice = world.dice.clients;
  }

  draft(topic = this.#dice.pick(['clicks', 'clicks', 'profiles'])) {
    const records = Array.from({ length: 1 + this.#dice.below(4) }, () => {
      const id = ++this.#ids;
      const isDelete = topic === 'profiles' && this.#dice.chance(0.3);
      return { id, key: this.#dice.pick(users), value: isDelete ? null : id };
    });
    const write = { topic, records, outcome: 'unknown' };
    this.writes.push(write);
    return write;
  }

  write(process, write = this.draft()) {
    const label = `write ${write.records[0].id} to ${process.name}`;
    this.#world.note('client', `${label}: ${write.topic} ${write.records.map((it) => `${it.key}=${it.value}`)}`);
    const request = (instance) => instance.writes().produce(write.topic, recordsOf(write));
    this.#call(process, label, request, [...refusals, 'COMMIT_IN_DOUBT'], (error, written) => {
      if (error && ['COMMIT_IN_DOUBT', 'DIED'].includes(error.code)) return;
      Object.assign(write, { outcome: error ? 'refused' : 'acknowledged', position: written?.position });
      this.#world.count(`writes ${write.outcome}`);
      const reader = this.#dice.pick(this.#world.processes);
      if (error || !reader || !this.#dice.chance(0.25)) return;
      const store = this.#dice.pick(stores.filter(({ source }) => source === write.topic));
      this.read(reader, { store, key: store.keyOf(write.records[0]), after: [write] });
    });
  }

  readAny(process) {
    const { pick, chance } = this.#dice;
    const store = pick(stores);
    const key = chance(0.15) ? undefined : pick(store.keys);
    const position = chance(0.15) ? this.#positions.get(store) : undefined;
    this.read(process, { store, key, position, consistency: pick(['any', 'any', 'active']), now: chance(0.02) });
  }

  /** With no key, it scans. `now` asks for all that has been acknowledged. */
  read(process, { store, key, after = [], position, now = false, consistency, timeoutMs }, done = () => {}) {
    const { clock, judge, plan } = this.#world;
    const options = {
      after: [...after.map((write) => write.position), now && 'now', position].filter(Boolean),
      consistency,
      timeoutMs: timeoutMs ?? this.patienceMs ?? this.#dice.pick([0, 0, 200, 800, 800, 2000]),
    };
    const label = `read ${++this.#reads} at ${process.name}`;
    const owed = now ? this.writes.filter(({ outcome }) => outcome === 'acknowledged') : after;
    const check = judge.begin({ label, store, key, after: owed, position, consistency });
    const terms = [
      consistency,
      now && 'after now',
      position && 'after a read',
      ...after.map(({ records }) => `after write ${records[0].id}`),
    ];
    const asked = [`${store.name}/${key ?? '*'}`, ...terms.filter(Boolean), `sent ${(clock.now / 1000).toFixed(4)}`];
    const dueAt = clock.now + options.timeoutMs + overtimeMs;
    const planned = plan.stores.get(store.name);
    const request = (it) => (key === undefined ? it.scan(planned, {}, options) : it.get(planned, key, options));
    this.#call(process, `${label} (${asked.join(', ')})`, request, refusals, (error, answer) => {
      if (clock.now > dueAt && !process.wasFrozen) this.#world.violate('timeouts', `${label} outlasted its timeout`);
      const { stale, role } = answer?.from ?? answer ?? {};
      this.#world.count(
        `reads ${error ? 'refused' : role === 'standby' ? 'from a standby' : stale ? 'stale' : 'fresh'}`,
      );
      if (!error) check(answer);
      if (answer?.from) this.#positions.set(store, answer.from.position);
      done(error, answer);
    });
  }

  #call(process, label, request, allowed, done) {
    const mustSucceed = this.patienceMs !== undefined && process.wasReady && process.isListening;
    this.waiting++;
    process.call(request, (error, result) => {
      this.waiting--;
      this.#world.note('client', `${label} → ${error ? `${error.code}: ${error.message}` : describe(result)}`);
      if (error && !allowed.includes(error.code)) this.#world.violate('errors', `${label}: ${error.stack}`);
      if (error && mustSucceed && !process.wasHit) this.#world.violate('availability', `${label}: ${error.message}`);
      done(error, result);
    });
  }
}

export function recordsOf({ records }) {
  return records.map(({ id, key, value }) => ({ key, value, ...(value === null && { headers: { id: String(id) } }) }));
}

function describe({ count, row, from, rows, stale }) {
  if (count !== undefined) return 'stored';
  if (rows) return `${show(rows.map(({ key, value }) => [key, value]))}${stale ? ', stale' : ''}`;
  return `${row?.value ?? 'nothing'} from the ${from.role} on ${from.servedBy}${from.stale ? ', stale' : ''}`;
}

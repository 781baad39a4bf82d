import { commitSteps } from './commit-steps.ts';
import { Disk } from './disk.ts';

/** How often each is drawn. One of weight 0 runs only when it is asked for. */
export const weights = {
  crashInCommit: 3,
  stallInCommit: 3,
  makeZombie: 1,
  spoilRequest: 3,
  crash: 1,
  freeze: 2,
  cutFromPeers: 2,
  cutFromLog: 2,
  cutFromAll: 1,
  evictUnawares: 2,
  spoilRequests: 1,
  stopLog: 1,
  join: 2,
  stop: 3,
  strikeInRebalance: 3,
  outrunOwner: 0,
  loseEvictor: 0,
};
const menu = Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind));

/** What can go wrong. Every fault ends by itself, by `endsAt`. */
export class Faults {
  #world;
  #dice;
  endsAt = 0;

  constructor(world) {
    this.#world = world;
    this.#dice = world.dice.faults;
  }

  strike() {
    const { processes, sites } = this.#world;
    for (const site of sites) if (!site.backup || this.#dice.chance(0.3)) site.backup = site.disk.copy();
    this[processes.length > 0 ? (this.#world.onlyFault ?? this.#dice.pick(menu)) : 'join'](this.#dice.pick(processes));
  }

  crashInCommit(_, step = this.#dice.pick(commitSteps)) {
    this.#world.steps.trap(step, (process) => {
      this.#world.count(`crash ${step}`);
      this.crash(process, ` ${step}`);
    });
  }

  stallInCommit() {
    const step = this.#dice.pick(commitSteps);
    const kind = this.#dice.pick(['freeze', 'freeze', 'cutFromLog', 'cutFromAll', 'stop', 'stopLog']);
    this.#world.steps.trap(step, (process) => {
      this.#world.note('FAULT', `${process.name} is at the step "${step}"`);
      this[kind](process);
    });
  }

  /** It wakes in the middle of a commit, after its tasks have gone to another, and is slow to hear of that. */
  makeZombie() {
    const { steps, settings } = this.#world;
    steps.trap(this.#dice.pick(commitSteps), (process) => {
      const ms = settings.silenceTimeoutMs * 2.5;
      this.freeze(process, ms);
      this.#spoil(process.site, ms + 100, ({ name }) => (name === 'Heartbeat' ? { replyLateMs: 500 } : undefined));
    });
  }

  /** Its standbys see a commit long before it hears of that itself, and reads turn to them meanwhile. */
  outrunOwner() {
    const ms = this.#world.settings.silenceTimeoutMs * 0.7;
    this.#world.steps.trap('before EndTxn', (process) => {
      this.cutFromPeers(process, 'all', ms);
      this.#report('late reply', `late reply of ${process.site.name}: EndTxn, by ${ms * 1.5} ms`);
      return { replyLateMs: ms * 1.5 };
    });
  }

  spoilRequest() {
    const step = this.#dice.pick(commitSteps.filter((name) => name.startsWith('before')));
    const writer = this.#dice.pick(['tasks', 'tasks', 'writes']);
    this.#world.steps.trap(step, (process) => this.#fate(process.site, `${step.slice(7)} for ${writer}`), writer);
  }

  spoilRequests({ site }) {
    const ms = this.#dice.between(500, 3000);
    this.#spoil(site, ms, ({ name }) => (this.#dice.chance(0.1) ? this.#fate(site, name, 300) : undefined));
  }

  crash(process, when = '') {
    this.#report('crash', `${process.name} crashes${when}`);
    process.wasHit = true;
    process.end();
    // When its machine goes with it, nothing is left to refuse a connection.
    const silentMs = this.#dice.chance(0.25) ? this.#span() : 0;
    if (silentMs > 0) this.cutFromPeers(process, 'all', silentMs);
    this.#after(silentMs, () => this.#restart(process.site));
  }

  stop(process) {
    if (process.isStopping || process.actor.state === 'dead') return;
    this.#report('graceful stop', `${process.name} is told to stop`);
    process.stop(() => this.#restart(process.site));
  }

  join() {
    const site = this.#dice.pick(this.#world.sites.filter(({ process }) => process === undefined));
    if (site === undefined) return;
    this.#report('join', `an instance is added on ${site.name}`);
    this.#world.start(site);
  }

  freeze(process, ms = this.#span()) {
    if (process.actor.state !== 'running') return;
    this.#report('freeze', `${process.name} is frozen for ${ms} ms`);
    process.actor.state = 'frozen';
    process.wasFrozen = process.wasHit = true;
    this.#after(ms, () => {
      if (process.actor.state === 'frozen') this.#world.note(process.name, 'wakes');
      this.#world.clock.thaw(process.actor, this.#dice.chance(0.5));
    });
  }

  cutFromPeers({ site }, way = this.#dice.pick(['all', 'one', 'in', 'out']), ms = this.#span()) {
    const { sites, network, clock } = this.#world;
    const others = sites.filter((other) => other !== site);
    const cut = way === 'one' ? [this.#dice.pick(others.filter(({ process }) => process)) ?? others[0]] : others;
    const names = cut.map(({ name }) => name).join(', ');
    this.#report('cut from peers', `${site.name} is cut from ${names} for ${ms} ms (${way})`);
    for (const other of cut) {
      if (way !== 'in') network.cut(site, other, clock.now + ms);
      if (way !== 'out') network.cut(other, site, clock.now + ms);
    }
    this.#after(ms, () => {});
  }

  cutFromLog({ site, link }, way = this.#dice.pick(['all', 'all', 'in', 'out']), ms = this.#span()) {
    this.#report('cut from the log', `${site.name} is cut from Kafka for ${ms} ms (${way})`);
    const ends = { all: ['sendsFrom', 'hearsFrom'], in: ['hearsFrom'], out: ['sendsFrom'] }[way];
    for (const end of ends) site.cut[end] = Math.max(site.cut[end], this.#world.clock.now + ms);
    Object.assign(link, site.cut);
    this.#after(ms, () => {});
  }

  cutFromAll(process) {
    const ms = this.#span();
    process.wasHit = true;
    this.cutFromPeers(process, 'all', ms);
    this.cutFromLog(process, 'all', ms);
  }

  /** Whoever is evicted next does not hear of it, and still holds a lease. */
  evictUnawares(process) {
    const { settings, onEviction } = this.#world;
    const ms = settings.silenceTimeoutMs * 1.5;
    const deafen = (evicted) => onEviction.delete(deafen) && evicted && this.cutFromLog(evicted, 'all', ms / 2);
    onEviction.add(deafen);
    this.#after(ms, () => onEviction.delete(deafen));
    this.cutFromPeers(process, 'all', ms);
  }

  /** The only member that knows of an eviction goes, while the evicted one still holds its lease. */
  loseEvictor(process) {
    const { onEviction } = this.#world;
    const follow = (evicted) => {
      onEviction.delete(follow);
      const other = this.#world.processes.find((it) => it !== evicted);
      this.join();
      if (other) this.#after(this.#dice.between(20, 200), () => other.isListening && this.stop(other));
    };
    this.evictUnawares(process);
    onEviction.add(follow);
    this.#after(this.#world.settings.silenceTimeoutMs * 1.5, () => onEviction.delete(follow));
  }

  /** Members learn of a rebalance, join and sync within some tens of round trips. */
  strikeInRebalance(process) {
    this[this.#dice.pick(['join', 'stop', 'crash'])](process);
    this.#after(this.#dice.between(0, 60) * this.#world.settings.latencyMs, () => {
      const other = this.#dice.pick(this.#world.processes);
      if (other) this[this.#dice.pick(['crash', 'stop', 'freeze', 'cutFromLog', 'stopLog', 'spoilRequests'])](other);
    });
  }

  stopLog() {
    const { broker, clock } = this.#world;
    const ms = this.#span();
    // Not in the middle of the broker's own step.
    clock.after(0, () => {
      if (!broker.isUp) return;
      this.#report('log down', `Kafka is down for ${ms} ms`);
      broker.stop();
      this.#after(ms, () => {
        this.#world.note('kafka', 'is back');
        broker.start();
      });
    });
  }

  #spoil(site, ms, fateOf) {
    site.fateOf = fateOf;
    this.#after(ms, () => site.fateOf === fateOf && Object.assign(site, { fateOf: undefined }));
  }

  #fate(site, request, lateMs = this.#span()) {
    const [kind, fate] = this.#dice.pick([
      ['lost request', { lost: true }],
      ['lost reply', { replyLost: true }],
      ['late request', { lateMs: Math.ceil(lateMs * this.#dice.pick([0.01, 0.1, 1])) }],
      ['late reply', { replyLateMs: lateMs }],
    ]);
    const ms = fate.lateMs ?? fate.replyLateMs;
    this.#report(kind, `${kind} of ${site.name}: ${request}${ms ? `, by ${ms} ms` : ''}`);
    this.#after(ms ?? 0, () => {});
    return fate;
  }

  #restart(site) {
    if (this.#world.processes.length > 1 && this.#dice.chance(0.3)) return;
    this.#after(this.#dice.chance(0.5) ? this.#dice.between(50, 500) : this.#span(), () => {
      if (site.process !== undefined) return;
      const stores = this.#dice.pick(['kept', 'kept', 'older', 'wiped']);
      if (stores !== 'kept') site.disk = (stores === 'older' && site.backup?.copy()) || new Disk();
      this.#report(`restart with ${stores} stores`, `${site.name} restarts with ${stores} stores`);
      this.#world.start(site);
    });
  }

  /** Around each timeout that matters: the lease, the silence, the session, and seldom a transaction's. */
  #span() {
    const { silenceTimeoutMs: silence, sessionTimeoutMs: session } = this.#world.settings;
    const { chance, between, pick } = this.#dice;
    if (chance(0.02)) return Math.round(between(12_000, 45_000));
    return Math.round(pick([silence / 2, silence, silence * 1.5, session]) * between(0.7, 1.4));
  }

  #after(ms, run) {
    this.endsAt = Math.max(this.endsAt, this.#world.clock.now + ms);
    this.#world.clock.after(ms, run);
  }

  #report(kind, text) {
    this.#world.count(kind);
    this.#world.note('FAULT', text);
  }
}

import { Disk } from './disk.ts';

/** What can go wrong. Every fault ends by itself, by `endsAt`. */
export class Faults {
  endsAt = 0;

  constructor(world) {
    this.world = world;
    this.dice = world.dice.faults;
  }

  crash(process, when = '') {
    this.report('crash', `${process.name} crashes${when}`);
    process.wasHit = true;
    process.end();
    // When its machine goes with it, nothing is left to refuse a connection.
    const silentMs = this.dice.chance(0.25) ? this.span() : 0;
    if (silentMs > 0) this.cutFromPeers(process, 'all', silentMs);
    this.after(silentMs, () => this.#restart(process.site));
  }

  stop(process) {
    if (process.isStopping || process.actor.state === 'dead') return;
    this.report('graceful stop', `${process.name} is told to stop`);
    process.stop(() => this.#restart(process.site));
  }

  join() {
    const site = this.dice.pick(this.world.sites.filter(({ process }) => process === undefined));
    if (site === undefined) return;
    this.report('join', `an instance is added on ${site.name}`);
    this.world.start(site);
  }

  freeze(process, ms = this.span()) {
    if (process.actor.state !== 'running') return;
    this.report('freeze', `${process.name} is frozen for ${ms} ms`);
    process.actor.state = 'frozen';
    process.wasFrozen = process.wasHit = true;
    this.after(ms, () => {
      if (process.actor.state === 'frozen') this.world.note(process.name, 'wakes');
      this.world.clock.thaw(process.actor, this.dice.chance(0.5));
    });
  }

  cutFromPeers({ site }, way = this.dice.pick(['all', 'one', 'in', 'out']), ms = this.span()) {
    const { sites, network, clock } = this.world;
    const others = sites.filter((other) => other !== site);
    const cut = way === 'one' ? [this.dice.pick(others.filter(({ process }) => process)) ?? others[0]] : others;
    const names = cut.map(({ name }) => name).join(', ');
    this.report('cut from peers', `${site.name} is cut from ${names} for ${ms} ms (${way})`);
    for (const other of cut) {
      if (way !== 'in') network.cut(site, other, clock.now + ms);
      if (way !== 'out') network.cut(other, site, clock.now + ms);
    }
    this.after(ms, () => {});
  }

  cutFromLog({ site, link }, way = this.dice.pick(['all', 'all', 'in', 'out']), ms = this.span()) {
    this.report('cut from the log', `${site.name} is cut from Kafka for ${ms} ms (${way})`);
    const ends = { all: ['sendsFrom', 'hearsFrom'], in: ['hearsFrom'], out: ['sendsFrom'] }[way];
    for (const end of ends) site.cut[end] = Math.max(site.cut[end], this.world.clock.now + ms);
    Object.assign(link, site.cut);
    this.after(ms, () => {});
  }

  cutFromAll(process) {
    const ms = this.span();
    process.wasHit = true;
    this.cutFromPeers(process, 'all', ms);
    this.cutFromLog(process, 'all', ms);
  }

  stopLog() {
    const { broker, clock } = this.world;
    const ms = this.span();
    // Not in the middle of the broker's own step.
    clock.after(0, () => {
      if (!broker.isUp) return;
      this.report('log down', `Kafka is down for ${ms} ms`);
      broker.stop();
      this.after(ms, () => {
        this.world.note('kafka', 'is back');
        broker.start();
      });
    });
  }

  #restart(site) {
    if (this.world.processes.length > 1 && this.dice.chance(0.3)) return;
    this.after(this.dice.chance(0.5) ? this.dice.between(50, 500) : this.span(), () => {
      if (site.process !== undefined) return;
      const stores = this.dice.pick(['kept', 'kept', 'older', 'wiped']);
      if (stores !== 'kept') site.disk = (stores === 'older' && site.backup?.copy()) || new Disk();
      this.report(`restart with ${stores} stores`, `${site.name} restarts with ${stores} stores`);
      this.world.start(site);
    });
  }

  /** Around each timeout that matters: the lease, the silence, the session, and seldom a transaction's. */
  span() {
    const { silenceTimeoutMs: silence, sessionTimeoutMs: session } = this.world.settings;
    const { chance, between, pick } = this.dice;
    if (chance(0.02)) return Math.round(between(12_000, 45_000));
    return Math.round(pick([silence / 2, silence, silence * 1.5, session]) * between(0.7, 1.4));
  }

  after(ms, run) {
    this.endsAt = Math.max(this.endsAt, this.world.clock.now + ms);
    this.world.clock.after(ms, run);
  }

  report(kind, text) {
    this.world.count(kind);
    this.world.note('FAULT', text);
  }
}

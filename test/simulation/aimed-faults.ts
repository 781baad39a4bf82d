import { commitSteps } from './commit-steps.ts';
import { Faults } from './faults.ts';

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
  outrunOwner: 1,
  loseEvictor: 1,
};
const menu = Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind));

/** Faults that wait for the worst moment: a step of a commit, an eviction or a rebalance. */
export class AimedFaults extends Faults {
  strike() {
    const { processes, sites } = this.world;
    for (const site of sites) if (!site.backup || this.dice.chance(0.3)) site.backup = site.disk.copy();
    this[processes.length > 0 ? (this.world.onlyFault ?? this.dice.pick(menu)) : 'join'](this.dice.pick(processes));
  }

  crashInCommit(_, step = this.dice.pick(commitSteps)) {
    this.world.steps.trap(step, (process) => {
      this.world.count(`crash ${step}`);
      this.crash(process, ` ${step}`);
    });
  }

  stallInCommit() {
    const step = this.dice.pick(commitSteps);
    const kind = this.dice.pick(['freeze', 'freeze', 'cutFromLog', 'cutFromAll', 'stop', 'stopLog']);
    this.world.steps.trap(step, (process) => {
      this.world.note('FAULT', `${process.name} is at the step "${step}"`);
      this[kind](process);
    });
  }

  /** It wakes in the middle of a commit, after its tasks have gone to another, and is slow to hear of that. */
  makeZombie() {
    const { steps, settings } = this.world;
    steps.trap(this.dice.pick(commitSteps), (process) => {
      const ms = settings.silenceTimeoutMs * 2.5;
      this.freeze(process, ms);
      this.#spoil(process.site, ms + 100, ({ name }) => (name === 'Heartbeat' ? { replyLateMs: 500 } : undefined));
    });
  }

  /** Its standbys see a commit long before it hears of that itself, and reads turn to them meanwhile. */
  outrunOwner() {
    const ms = this.world.settings.silenceTimeoutMs * 0.7;
    this.world.steps.trap('before EndTxn', (process) => {
      this.cutFromPeers(process, 'all', ms);
      this.report('late reply', `late reply of ${process.site.name}: EndTxn, by ${ms * 1.5} ms`);
      return { replyLateMs: ms * 1.5 };
    });
  }

  spoilRequest() {
    const step = this.dice.pick(commitSteps.filter((name) => name.startsWith('before')));
    const writer = this.dice.pick(['tasks', 'tasks', 'writes']);
    this.world.steps.trap(step, (process) => this.#fate(process.site, `${step.slice(7)} for ${writer}`), writer);
  }

  spoilRequests({ site }) {
    const ms = this.dice.between(500, 3000);
    this.#spoil(site, ms, ({ name }) => (this.dice.chance(0.1) ? this.#fate(site, name, 300) : undefined));
  }

  /** Whoever is evicted next does not hear of it, and still holds a lease. */
  evictUnawares(process) {
    const { settings, onEviction } = this.world;
    const ms = settings.silenceTimeoutMs * 1.5;
    const deafen = (evicted) => onEviction.delete(deafen) && evicted && this.cutFromLog(evicted, 'all', ms / 2);
    onEviction.add(deafen);
    this.after(ms, () => onEviction.delete(deafen));
    this.cutFromPeers(process, 'all', ms);
  }

  /** The only member that knows of an eviction goes, while the evicted one still holds its lease. */
  loseEvictor(process) {
    const { onEviction } = this.world;
    const follow = (evicted) => {
      onEviction.delete(follow);
      const other = this.world.processes.find((it) => it !== evicted);
      this.join();
      if (other) this.after(this.dice.between(20, 200), () => other.isListening && this.stop(other));
    };
    this.evictUnawares(process);
    onEviction.add(follow);
    this.after(this.world.settings.silenceTimeoutMs * 1.5, () => onEviction.delete(follow));
  }

  /** Members learn of a rebalance, join and sync within some tens of round trips. */
  strikeInRebalance(process) {
    this[this.dice.pick(['join', 'stop', 'crash'])](process);
    this.after(this.dice.between(0, 60) * this.world.settings.latencyMs, () => {
      const other = this.dice.pick(this.world.processes);
      if (other) this[this.dice.pick(['crash', 'stop', 'freeze', 'cutFromLog', 'stopLog', 'spoilRequests'])](other);
    });
  }

  #spoil(site, ms, fateOf) {
    site.fateOf = fateOf;
    this.after(ms, () => site.fateOf === fateOf && Object.assign(site, { fateOf: undefined }));
  }

  #fate(site, request, lateMs = this.span()) {
    const [kind, fate] = this.dice.pick([
      ['lost request', { lost: true }],
      ['lost reply', { replyLost: true }],
      ['late request', { lateMs: Math.ceil(lateMs * this.dice.pick([0.01, 0.1, 1])) }],
      ['late reply', { replyLateMs: lateMs }],
    ]);
    const ms = fate.lateMs ?? fate.replyLateMs;
    this.report(kind, `${kind} of ${site.name}: ${request}${ms ? `, by ${ms} ms` : ''}`);
    this.after(ms ?? 0, () => {});
    return fate;
  }
}

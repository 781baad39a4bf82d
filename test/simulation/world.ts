import { planWith } from './app.ts';
import { Actor, Clock } from './clock.ts';
import { CommitSteps } from './commit-steps.ts';
import { diceOf } from './dice.ts';
import { Disk } from './disk.ts';
import { Broker } from './kafka/broker.ts';
import { History } from './oracle/history.ts';
import { ReadJudge } from './oracle/reads.ts';
import { PeerNetwork } from './peer-network.ts';
import { Process } from './process.ts';

const plans = new Map([2, 3].map((partitions) => [partitions, planWith(partitions)]));

function settingsOf({ pick }) {
  const [sessionTimeoutMs, silenceTimeoutMs] = pick([
    [3000, 1500],
    [6000, 2000],
  ]);
  return {
    instances: pick([2, 2, 3, 3]),
    partitions: pick([2, 2, 2, 3]),
    standbys: pick([0, 1, 1, 1, 2]),
    zones: pick([0, 0, 2]),
    commitIntervalMs: pick([30, 100, 100, 400]),
    sessionTimeoutMs,
    silenceTimeoutMs,
    bufferBytes: pick([2 ** 12, 2 ** 28]),
    diskMs: pick([5, 100]),
    nodes: pick([1, 1, 2]),
    latencyMs: pick([1, 3, 10]),
    splitsBatches: pick([false, true]),
  };
}

/** All that one seed's run consists of. A site is a machine with an address and a disk. */
export class World {
  clock = new Clock();
  script = new Actor('script');
  network = new PeerNetwork(this);
  steps = new CommitSteps(this);
  transcript = [];
  violations = [];
  counts = {};
  groupChangedAt = 0;
  /** Each is called with the process, if it still runs. */
  onEviction = new Set();
  /** Takes the place of the draw among the kinds of fault. */
  onlyFault;

  constructor(seed) {
    const purposes = ['settings', 'broker', 'disk', 'faults', 'clients', 'product'];
    this.seed = seed;
    this.dice = Object.fromEntries(purposes.map((purpose) => [purpose, diceOf(seed, purpose)]));
    this.settings = settingsOf(this.dice.settings);
    this.plan = plans.get(this.settings.partitions);
    this.history = new History(this.settings.partitions, this.violate);
    this.judge = new ReadJudge(this.history, this.violate);
    this.broker = new Broker({
      ...this.settings,
      clock: this.clock,
      dice: this.dice.broker,
      observer: this.#observer(),
    });
    this.sites = [...'abcd'].map((name, at) => ({
      name,
      url: `http://${name}`,
      zone: this.settings.zones > 0 ? `zone-${at % this.settings.zones}` : undefined,
      skewMs: this.dice.settings.below(1000),
      disk: new Disk(),
      starts: 0,
      process: undefined,
      /** When its packets to Kafka, and from Kafka, get through again. */
      cut: { sendsFrom: 0, hearsFrom: 0 },
    }));
  }

  get processes() {
    return this.sites.flatMap(({ process }) => process ?? []);
  }

  start(site) {
    if (site.process !== undefined) return;
    site.process = new Process(this, site);
    Object.assign(site.process.link, site.cut);
    this.steps.watch(site.process);
    this.note(site.process.name, 'starts');
  }

  /** Lets the script wait for a callback of another actor. */
  hear = (start) => new Promise((resolve) => start((...args) => this.clock.after(0, () => resolve(args), this.script)));

  note(who, text) {
    this.transcript.push(`${(this.clock.now / 1000).toFixed(4).padStart(9)}  ${who.padEnd(6)}  ${text}`);
  }

  count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  violate = (rule, text) => {
    this.violations.push({ rule, text });
    this.note('ORACLE', `${rule}: ${text}`);
  };

  loggerOf(name) {
    const log = (fields, message) => this.note(name, `${message} ${JSON.stringify(fields)}`);
    const error = (fields, message) => this.violate('instances stay up', `${name}: ${message}: ${fields.cause}`);
    // An outage would fill the transcript with its retries.
    const debug = (fields, message) => fields.request ?? log(fields, message);
    return { debug, info: log, warn: log, error };
  }

  #observer() {
    return {
      onDecided: (transaction) => {
        const { writer, commits, records, offsets } = transaction;
        const moved = offsets
          .filter(({ offset }) => offset > 0)
          .map((it) => `${it.topic}/${it.partition}@${it.offset}`);
        this.note(
          'kafka',
          `${commits ? 'commits' : 'aborts'} ${records.length} records of ${writer} ${moved.join(' ')}`,
        );
        this.count(commits ? 'transactions committed' : 'transactions aborted');
        if (commits) this.history.onCommit(transaction);
      },
      onWriteAfterCommit: (writer) => this.violate('exactly once', `a write of ${writer} joined a finished commit`),
      onBetween: (what, writer) => this.steps.onBetween(what, writer),
      onGroup: (text) => {
        this.groupChangedAt = this.clock.now;
        this.note('group', text);
        if (text.startsWith('generation')) this.count('rebalances');
        if (!text.includes('evicted')) return;
        this.count('evictions');
        const evicted = this.processes.find(({ name }) => text.startsWith(`${name}-`));
        for (const listener of this.onEviction) listener(evicted);
      },
    };
  }
}

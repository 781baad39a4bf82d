const requests = ['AddPartitionsToTxn', 'Produce', 'AddOffsetsToTxn', 'TxnOffsetCommit', 'EndTxn'];

/** The moments of a commit at which a fault can strike. */
export const commitSteps = [
  ...requests.flatMap((name) => [`before ${name}`, `after ${name}`]),
  'between appends',
  'between markers',
  'published',
  'half flushed',
];

/** Watches each process's commits, and springs the traps that faults have set in them. */
export class CommitSteps {
  #world;
  traps = [];

  constructor(world) {
    this.#world = world;
  }

  /** `spring(process)` is called for the first to get there. Before a request, it may give that request's fate. */
  trap(step, spring, writer = 'tasks') {
    this.traps.push({ step, spring, writer });
  }

  reach(process, step, writer = 'tasks') {
    const at = this.traps.findIndex((trap) => trap.step === step && trap.writer === writer);
    if (at < 0 || process.actor.state !== 'running') return undefined;
    return this.traps.splice(at, 1)[0].spring(process);
  }

  onBetween(what, writerId) {
    for (const process of this.#world.processes)
      if (process.writerIds.tasks === writerId) this.reach(process, `between ${what}`);
  }

  watch(process) {
    const { clock, dice } = this.#world;
    const { link, actor, site, writerIds } = process;
    const reach = (step, { name }, [writerId, , , commits]) => {
      const writer = Object.keys(writerIds).find((kind) => writerIds[kind] === writerId);
      return writer && (name !== 'EndTxn' || commits) ? this.reach(process, step, writer) : undefined;
    };
    link.tamper = (api, request) => {
      // A commit may send several, and the fault should not always meet the first.
      const passes = api.name === 'Produce' && this.traps.length > 0 && dice.faults.chance(0.5);
      const fate = passes ? undefined : reach(`before ${api.name}`, api, request);
      return actor.state === 'dead' ? { lost: true } : (fate ?? site.fateOf?.(api));
    };
    link.onServed = (api, request) => reach(`after ${api.name}`, api, request);
    link.onAnswered = (api, request) => api.name === 'EndTxn' && clock.after(0, () => reach('published', api, request));
  }
}

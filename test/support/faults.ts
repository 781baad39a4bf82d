import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { Task } from '../../src/engine/task.ts';
import { StillwellError } from '../../src/model/errors.ts';
import { Committer } from '../../src/runtime/committer.ts';
import { Runtime } from '../../src/runtime/runtime.ts';
import { topicRecords } from './log-fixture.ts';

/**
 * Lets a file's tests cut the production runtime short. Call it once, and in a test call what it gives: the apps that
 * start from then on commit after `stepsPerCommit()` steps of a task, and `failure()` decides each commit's fate.
 */
export function faultInjection() {
  const { run, seal } = Task.prototype;
  const { claim } = Committer.prototype;
  const { start, stop } = Runtime.prototype;
  const stepsLeft = new WeakMap();
  const runtimes = new Set<Runtime>();
  let faults = {};
  let failed = 0;

  beforeAll(() => {
    Task.prototype.run = function (stepsMax, nowMs) {
      const left = stepsLeft.get(this) ?? faults.stepsPerCommit?.() ?? Number.POSITIVE_INFINITY;
      const steps = run.call(this, Math.min(stepsMax, left), nowMs);
      stepsLeft.set(this, this.hasWork ? left - steps : left);
      return steps;
    };
    Task.prototype.seal = function () {
      stepsLeft.delete(this);
      return seal.call(this);
    };
    Committer.prototype.claim = async function () {
      const writer = await claim.call(this);
      const commit = async (transaction) => {
        const failure = faults.failure?.();
        if (failure === undefined) return writer.commit(transaction);
        if (failure === 'after') await writer.commit(transaction);
        failed++;
        throw new StillwellError('COMMIT_IN_DOUBT', `the test cut in ${failure} the commit`);
      };
      return { commit };
    };
    Runtime.prototype.start = function () {
      runtimes.add(this);
      return start.call(this);
    };
    Runtime.prototype.stop = function () {
      runtimes.delete(this);
      return stop.call(this);
    };
  });
  afterAll(() => {
    Object.assign(Task.prototype, { run, seal });
    Object.assign(Committer.prototype, { claim });
    Object.assign(Runtime.prototype, { start, stop });
  });

  return (given = {}) => {
    faults = given;
    failed = 0;
    onTestFinished(() => {
      faults = {};
    });
    return {
      /** How many commits it has cut short. */
      failed: () => failed,
      runtimes: () => [...runtimes],

      /** Resolves once every task has committed past all input written so far, and all that it caused. */
      async processed() {
        const [{ barriers, env }] = runtimes;
        const wait = { signal: AbortSignal.timeout(100_000) };
        await barriers.passed(await barriers.resolve([...env.plan.inputs.keys()], 'now', wait), wait);
      },

      /** A topic's committed records, partition by partition, with their bytes as Latin-1 text. */
      read: (topic) => topicRecords([...runtimes][0].env.log, topic),
    };
  };
}

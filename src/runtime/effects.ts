import { callOf, effectError } from '../engine/operators/effect.ts';
import type { Task } from '../engine/task.ts';
import type { StoreKey } from '../model/codec.ts';
import { storeKeyOfBytes } from '../model/codecs/store-key.ts';
import { messageOf, StillwellError } from '../model/errors.ts';
import { bytesOf } from '../model/payload.ts';
import type { Row } from '../model/record.ts';
import type { EffectNode } from '../plan/nodes.ts';
import type { StorePlan } from '../plan/plan.ts';
import { keyAfter, type RowSource } from '../state/row-source.ts';
import type { Environment } from './environment.ts';
import type { HostedTask } from './hosted-task.ts';
import { pause, unlessAborted } from './patience.ts';
import type { Pulse } from './pulse.ts';
import { Slots } from './slots.ts';

export interface EffectHooks {
  /** Notified after each commit. */
  readonly changed: Pulse;
  readonly isActive: (hosted: HostedTask) => boolean;
  readonly wake: (hosted: HostedTask) => void;
  readonly stop: (hosted: HostedTask, task: Task, error: StillwellError) => void;
}

/** One effect on one run of a task. */
interface Queue {
  readonly node: EffectNode;
  readonly hosted: HostedTask;
  readonly task: Task;
  readonly rows: RowSource;
  readonly slots: Slots;
  readonly signal: AbortSignal;
}

const retryMsMin = 100;
const retryMsMax = 30_000;
const leaseLookMs = 100;

/** Makes the calls that tasks have committed to their effects' queues. */
export class Effects {
  readonly #env: Environment;
  readonly #hooks: EffectHooks;
  readonly #slots = new Map<EffectNode, Slots>();

  constructor(env: Environment, hooks: EffectHooks) {
    this.#env = env;
    this.#hooks = hooks;
  }

  /** Serves a task until `signal` aborts. */
  attach(hosted: HostedTask, task: Task, signal: AbortSignal): void {
    for (const node of hosted.subtopology.nodes) {
      if (node.kind !== 'effect') continue;
      const rows = hosted.replicas.get(this.#env.plan.stores.get(node.stores[0].name) as StorePlan) as RowSource;
      const slots = this.#slots.get(node) ?? new Slots(node.concurrency);
      this.#slots.set(node, slots);
      this.#background(this.#serve({ node, hosted, task, rows, slots, signal }), signal);
    }
  }

  /** A key's calls form one line, so that a call that keeps failing holds up no other key. */
  async #serve(queue: Queue): Promise<void> {
    const { node, rows, signal } = queue;
    const lines = new Map<string, Set<StoreKey>>();
    let held = 0;
    const drain = async (name: string, line: Set<StoreKey>): Promise<void> => {
      for (const id of line) {
        queue.task.settle(node, id, await this.#deliver(queue, id));
        line.delete(id);
        held--;
        this.#hooks.wake(queue.hosted);
      }
      lines.delete(name);
    };
    for (let from = ''; !signal.aborted; await this.#hooks.changed.wait()) {
      for (const [id, row] of rows.range({ from, below: null, reverse: false })) {
        if (held >= node.pendingMax) break;
        const name = lineOf(node, id, row);
        if (name instanceof StillwellError) return this.#hooks.stop(queue.hosted, queue.task, name);
        const line = lines.get(name) ?? new Set();
        line.add(id);
        held++;
        from = keyAfter(id);
        if (lines.has(name)) continue;
        lines.set(name, line);
        // The user's code starts only once this range has let go of its cursor.
        this.#background(
          Promise.resolve().then(() => drain(name, line)),
          signal,
        );
      }
    }
  }

  /** Gives the error if it gave up. */
  async #deliver(queue: Queue, id: StoreKey): Promise<StillwellError | undefined> {
    const { node, hosted, slots, signal } = queue;
    for (let attempts = 1; ; attempts++) {
      try {
        await slots.run(() => this.#attempt(queue, id));
        return undefined;
      } catch (cause) {
        signal.throwIfAborted();
        if (attempts > node.retries) return effectError(node, attempts, cause);
        const fields = { effect: node.stores[0].name, task: hosted.id, attempts, cause: messageOf(cause) };
        if (Number.isInteger(Math.log2(attempts))) this.#env.logger.warn(fields, 'an effect failed; will try again');
        await pause(Math.min(retryMsMin * 2 ** (attempts - 1), retryMsMax) * (0.5 + Math.random() / 2), signal);
      }
    }
  }

  async #attempt({ node, hosted, rows, signal }: Queue, id: StoreKey): Promise<void> {
    // Without its lease, another instance may be making the key's later calls already.
    while (hosted.tenure !== 'held' || !this.#hooks.isActive(hosted)) await pause(leaseLookMs, signal);
    signal.throwIfAborted();
    const { key, value, record } = callOf(node, rows.get(id) as Row);
    const attempt = new AbortController();
    const end = (): void => attempt.abort(signal.reason);
    const timer = setTimeout(
      () => attempt.abort(new Error(`it took over ${node.timeoutMs}ms`)),
      Math.min(node.timeoutMs, 2 ** 31 - 1),
    );
    signal.addEventListener('abort', end);
    try {
      await unlessAborted(Promise.resolve(node.call(value, key, record, attempt.signal)), attempt.signal);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
    }
  }

  #background(work: Promise<void>, signal: AbortSignal): void {
    work.catch((error: unknown) => (signal.aborted ? undefined : this.#env.fail(error)));
  }
}

/** The line that a queued call joins, or why the app's codecs cannot read it. */
function lineOf(node: EffectNode, id: StoreKey, row: Row): string | StillwellError {
  try {
    const { key } = callOf(node, row);
    return key === null ? `-${id}` : `+${storeKeyOfBytes(bytesOf(node.key.encodeKey(key)))}`;
  } catch (cause) {
    const reason = `effect ${node.stores[0].name} cannot read a call that it had queued: ${messageOf(cause)}`;
    return new StillwellError('STATE_MISMATCH', `${reason}; change its codecs back until the queue is empty`, {
      cause,
    });
  }
}

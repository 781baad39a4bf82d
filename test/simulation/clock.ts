import { setImmediate as realImmediate } from 'node:timers';

/** Node runs all pending promise callbacks between two immediates, also within one turn of its loop. */
const immediatesPerTurn = 256;

/** What events belong to: a simulated process, or the script of a run. No promise may pass between two of them. */
export class Actor {
  /** `running`, `frozen` or `dead`. */
  state = 'running';
  held = [];

  constructor(name, skewMs = 0) {
    this.name = name;
    this.skewMs = skewMs;
  }
}

/** Virtual time: runs events in the order of their times, and skips what lies between them. */
export class Clock {
  #heap = [];
  #scheduled = 0;
  now = 0;
  events = 0;
  /** Whose code is running. The timers that it sets are its own. */
  actor;

  /** An event with no actor belongs to the world, which never stops and makes no promises. */
  after(ms, run, actor = undefined, isTimer = false) {
    const event = { at: this.now + ms, order: this.#scheduled++, run, actor, isTimer };
    const heap = this.#heap;
    let at = heap.length;
    for (; at > 0 && precedes(event, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = event;
    return event;
  }

  cancel(event) {
    if (event) event.run = undefined;
  }

  /** Whether a process that wakes sees its timers or its sockets first depends on where it was stopped. */
  thaw(actor, timersFirst) {
    if (actor.state !== 'frozen') return;
    actor.state = 'running';
    const rank = ({ isTimer }) => Number(isTimer !== timersFirst);
    for (const event of actor.held.splice(0).sort((a, b) => rank(a) - rank(b)))
      this.after(0, () => event.run?.(), actor, event.isTimer);
  }

  run(isOver) {
    return new Promise((resolve) => {
      const step = (isLast) => {
        if (isOver() || this.#heap.length === 0) return isLast && resolve();
        if (isLast) turn();
        this.#runToActor();
      };
      const turn = () => {
        for (let left = immediatesPerTurn; left > 0; left--) realImmediate(step, left === 1);
      };
      turn();
    });
  }

  /** Stops after an actor's event, so that all that follows from it runs as that actor and at that time. */
  #runToActor() {
    while (this.#heap.length > 0) {
      const event = this.#take();
      const { run, actor } = event;
      if (run === undefined || actor?.state === 'dead') continue;
      this.now = event.at;
      if (actor?.state === 'frozen') {
        actor.held.push(event);
        continue;
      }
      this.events++;
      this.actor = actor;
      run();
      if (actor !== undefined) return;
    }
  }

  #take() {
    const heap = this.#heap;
    const first = heap[0];
    const last = heap.pop();
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (precedes(last, heap[child])) break;
      heap[at] = heap[child];
    }
    if (heap.length > 0) heap[at] = last;
    return first;
  }
}

function precedes(a, b) {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}

import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

const epochMs = Date.UTC(2030, 0, 1);
/** Computing takes no virtual time, so a turn of the event loop must take some. */
const turnMs = 0.05;

let clock = null;
let dice = null;

class Timer {
  constructor(run, ms, repeats) {
    const fire = () => {
      if (repeats) set();
      run();
    };
    const set = () => {
      this.event = clock.after(ms, fire, clock.actor, true);
    };
    set();
  }

  ref() {
    return this;
  }

  unref() {
    return this;
  }
}

/** As Node has it. */
const delayOf = (ms) => (ms >= 1 && ms < 2 ** 31 ? Math.trunc(ms) : 1);
const clear = (timer) => clock.cancel(timer?.event);

function wait(ms, value, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => {
      clear(timer);
      reject(Object.assign(new Error('The operation was aborted', { cause: signal.reason }), { name: 'AbortError' }));
    };
    const timer = new Timer(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    }, ms);
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort, { once: true });
  });
}

function timeoutSignal(ms) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new DOMException('The operation timed out', 'TimeoutError')), ms);
  return controller.signal;
}

const hexDigit = () => dice.below(16).toString(16);

const substitutes = [
  [globalThis, 'setTimeout', (run, ms, ...args) => new Timer(() => run(...args), delayOf(ms))],
  [globalThis, 'setInterval', (run, ms, ...args) => new Timer(() => run(...args), delayOf(ms), true)],
  [globalThis, 'setImmediate', (run, ...args) => new Timer(() => run(...args), turnMs)],
  [globalThis, 'clearTimeout', clear],
  [globalThis, 'clearInterval', clear],
  [globalThis, 'clearImmediate', clear],
  [timers, 'setTimeout', (ms, value, options) => wait(delayOf(ms), value, options?.signal)],
  [timers, 'setImmediate', (value, options) => wait(turnMs, value, options?.signal)],
  [AbortSignal, 'timeout', timeoutSignal],
  [performance, 'now', () => clock.now],
  [Date, 'now', () => Math.floor(epochMs + clock.now + (clock.actor?.skewMs ?? 0))],
  [Math, 'random', () => dice.fraction()],
  [crypto, 'randomUUID', () => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', hexDigit)],
];

for (const [owner, name, substitute] of substitutes) {
  const real = owner[name].bind(owner);
  owner[name] = (...args) => (clock ? substitute(...args) : real(...args));
}
syncBuiltinESMExports();

/** Gives the whole process this clock and these dice until `isOver()`, so it needs a process of its own. */
export async function runVirtually(itsClock, itsDice, isOver) {
  [clock, dice] = [itsClock, itsDice];
  await clock.run(isOver);
  clock = null;
}

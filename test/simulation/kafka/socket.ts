import { ConnectionError } from '../../../src/log/kafka/kafka-error.ts';
import { requestOf, responseOf } from './fields.ts';

const connectTimeoutMs = 4000;

/**
 * A process's way to the broker. While a direction is cut, its packets wait, as TCP's do. `tamper` may choose a
 * request's fate: `{ lost }`, `{ lateMs }` for a copy that outlives its connection, `{ replyLost }` or `{ replyLateMs }`.
 */
export class Link {
  sendsFrom = 0;
  hearsFrom = 0;
  tamper = () => undefined;
  onServed = () => {};
  onAnswered = () => {};

  constructor(broker, actor) {
    this.broker = broker;
    this.actor = actor;
  }
}

/** Stands in for BrokerSocket: it is served in order, and after a failure or a silence all its calls reject. */
export class Socket {
  #link;
  #calls = [];
  #arrived = [];
  #isServing = false;
  #isReset = false;
  #connectsAt;
  #arrivesAt = 0;
  #returnsAt = 0;
  #failure;

  constructor(link) {
    const { broker, sendsFrom, hearsFrom } = link;
    this.#link = link;
    this.#connectsAt = Math.max(sendsFrom, hearsFrom);
    broker.sockets.add(this);
    if (this.#connectsAt > broker.clock.now + connectTimeoutMs) {
      this.#isReset = true;
      this.#failAfter(connectTimeoutMs);
    }
  }

  get isOpen() {
    return this.#failure === undefined;
  }

  send(api, timeoutMs = 30_000) {
    const { broker, sendsFrom, tamper } = this.#link;
    const { clock } = broker;
    return new Promise((resolve, reject) => {
      const request = requestOf(api);
      const call = { api, request, resolve, reject, timeout: this.#failAfter(timeoutMs), fate: tamper(api, request) };
      this.#calls.push(call);
      if (call.fate?.lateMs) clock.after(call.fate.lateMs, () => broker.isUp && this.#handle(call, () => {}));
      if (call.fate?.lost || call.fate?.lateMs) return this.reset();
      const isHeld = sendsFrom > clock.now;
      this.#arrivesAt = Math.max(this.#arrivesAt, Math.max(clock.now, sendsFrom, this.#connectsAt) + broker.delayMs());
      clock.after(this.#arrivesAt - clock.now, () => {
        // The system goes on sending what a process left behind, though not for ever.
        if (isHeld && !this.isOpen && broker.dice.chance(0.5)) this.#isReset = true;
        if (!broker.isUp) this.reset();
        this.#arrived.push(call);
        this.#serve();
      });
    });
  }

  close(reason) {
    this.#failure ??= reason;
    this.#link.broker.sockets.delete(this);
    for (const { timeout, reject } of this.#calls.splice(0)) {
      this.#link.broker.clock.cancel(timeout);
      reject(this.#failure);
    }
  }

  /** Ends it from the broker's side. */
  reset() {
    if (!this.#isReset) this.#return(0, () => this.close(new ConnectionError('the connection was closed')));
    this.#isReset = true;
  }

  #serve() {
    if (this.#isReset || this.#isServing || this.#arrived.length === 0) return;
    const call = this.#arrived.shift();
    this.#isServing = true;
    this.#handle(call, (response) => {
      if (call.fate?.replyLost) this.reset();
      if (this.#isReset) return;
      this.#return(call.fate?.replyLateMs ?? 0, () => this.#receive(call, response));
      this.#isServing = false;
      if (this.#arrived.length > 0) this.#link.broker.clock.after(0, () => this.#serve());
    });
  }

  #handle({ api, request }, reply) {
    const { broker, actor, onServed } = this.#link;
    broker.serve(api, request, actor.name, (response) => {
      onServed(api, request, response);
      reply(response);
    });
  }

  #return(lateMs, run) {
    const { broker, actor, hearsFrom } = this.#link;
    const { now } = broker.clock;
    this.#returnsAt = Math.max(this.#returnsAt, Math.max(now, hearsFrom) + broker.delayMs() + lateMs);
    broker.clock.after(this.#returnsAt - now, run, actor);
  }

  #receive(call, response) {
    if (!this.isOpen) return;
    this.#calls.splice(this.#calls.indexOf(call), 1);
    this.#link.broker.clock.cancel(call.timeout);
    call.resolve(responseOf(call.api, response));
    this.#link.onAnswered(call.api, call.request);
  }

  #failAfter(ms) {
    const { broker, actor } = this.#link;
    return broker.clock.after(ms, () => this.close(new ConnectionError(`no answer in ${ms / 1000} s`)), actor, true);
  }
}

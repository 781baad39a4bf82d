import { PeerGone } from '../../src/peers/peer.ts';

const answerTimeoutMs = 5000;

/** Carries questions between instances. A cut is silent: packets wait until it heals, and only a closed port refuses. */
export class PeerNetwork {
  #world;
  #healsAt = new Map();

  constructor(world) {
    this.#world = world;
  }

  cut(from, to, untilMs) {
    const way = from.name + to.name;
    this.#healsAt.set(way, Math.max(this.#healsAt.get(way) ?? 0, untilMs));
  }

  /** An `Environment.peers` for a process. */
  peersOf({ actor, site }) {
    const ask = ({ url, incarnation }, question) =>
      new Promise((resolve, reject) => {
        const timeout = setTimeout(() => reject(new Error('no answer in time')), answerTimeoutMs);
        const target = this.#world.sites.find((other) => other.url === url);
        const body = JSON.stringify({ incarnation, questions: [question] });
        const reply = (settle) =>
          this.#carry(target, site, actor, () => {
            clearTimeout(timeout);
            settle();
          });
        this.#carry(site, target, undefined, () => {
          if (!target.process?.isListening) return reply(() => reject(new PeerGone('the connection was refused')));
          target.process.call(
            async (instance) => JSON.stringify(await instance.answerPeer(JSON.parse(body))),
            (error, text) => reply(() => (error ? reject(failureOf(error)) : resolve(JSON.parse(text).answers[0]))),
          );
        });
      });
    return { ask, probe: ask };
  }

  #carry(from, to, actor, run) {
    const { clock, broker } = this.#world;
    const heldMs = Math.max((this.#healsAt.get(from.name + to.name) ?? 0) - clock.now, 0);
    clock.after(heldMs + broker.delayMs(), run, actor);
  }
}

function failureOf({ code, message }) {
  return code === 'NOT_A_PEER' ? new PeerGone('another process has its address now') : new Error(message);
}

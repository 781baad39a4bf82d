import { seeded } from '../../test/support/seeded.ts';

/** The longest that each lasts, in ms: enough to pass the timeout at which the others act on it. */
const instanceFaults = {
  kill: 1500,
  'kill-and-wipe': 1500,
  sigterm: 500,
  freeze: 4500,
  'cut-brokers': 1500,
  'silence-brokers': 8000,
  'cut-peers': 1000,
  'silence-peers': 4500,
  isolate: 4500,
};
const brokerFaults = { 'kill-leader': 1000, 'kill-group-coordinator': 1000, 'kill-transaction-coordinator': 1000 };
/** A broker takes as long to come back as many other faults take together. */
const brokerFaultEvery = 11;

export type InstanceKind = keyof typeof instanceFaults;
export type BrokerKind = keyof typeof brokerFaults;
export type Kind = InstanceKind | BrokerKind;

export interface Fault {
  readonly kind: Kind;
  /** Picks the victim, and what else the kind leaves open. */
  readonly choice: number;
  readonly lastsMs: number;
  /** If set, the next fault follows after this long, and does not wait for the cluster to work again. */
  readonly nextInMs?: number | undefined;
}

const longestMs = { ...instanceFaults, ...brokerFaults };
const instanceKinds = Object.keys(instanceFaults) as InstanceKind[];
const brokerKinds = Object.keys(brokerFaults) as BrokerKind[];

export const kinds: readonly Kind[] = [...instanceKinds, ...brokerKinds];
export const isBrokerKind = (kind: Kind): kind is BrokerKind => kind in brokerFaults;

export function schedule(seed: number, count: number): Fault[] {
  const random = seeded(seed);
  return kindsInTurn(random, count, brokerFaultEvery).map((kind) => ({
    kind,
    choice: random(2 ** 16),
    lastsMs: random(longestMs[kind]),
    nextInMs: random(3) === 0 ? random(500) : undefined,
  }));
}

/** Each kind once, at its longest. */
export function shortSchedule(seed: number): Fault[] {
  const random = seeded(seed);
  return kindsInTurn(random, kinds.length, kinds.length / brokerKinds.length).map((kind) => ({
    kind,
    choice: random(2 ** 16),
    lastsMs: longestMs[kind],
  }));
}

/** Deals from shuffled decks, so that no kind comes again before the others have come. */
function kindsInTurn(random: (bound: number) => number, count: number, brokerEvery: number): Kind[] {
  const dealer = (all: readonly Kind[]) => {
    const deck: Kind[] = [];
    return () => {
      if (deck.length === 0) deck.push(...all);
      return deck.splice(random(deck.length), 1);
    };
  };
  const [ofInstance, ofBroker] = [dealer(instanceKinds), dealer(brokerKinds)];
  return Array.from({ length: count }, (_, at) => (at % brokerEvery === 1 ? ofBroker() : ofInstance())).flat();
}

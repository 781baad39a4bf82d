import { seeded } from '../support/seeded.ts';

/** Each part of a run rolls its own, so that a change in one part does not reshuffle the others. */
export function diceOf(seed, purpose) {
  const below = seeded(`${purpose} ${seed}`);
  const fraction = () => below(2 ** 32) / 2 ** 32;
  return {
    below,
    fraction,
    chance: (odds) => fraction() < odds,
    between: (low, high) => low + fraction() * (high - low),
    pick: (items) => items[below(items.length)],
  };
}

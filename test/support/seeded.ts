import { createHash } from 'node:crypto';

/** Whole numbers below `bound`, the same ones for the same seed. */
export function seeded(seed: number | string) {
  let state = createHash('sha256').update(String(seed)).digest().readUInt32BE();
  return (bound: number) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

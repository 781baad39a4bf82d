/** Lookups share the thread, so tasks and global tables yield this often. */
export const sliceMs = 2;
export const stepsPerLookAtClock = 64;

const fetchBytesMin = 16 * 1024;
export const fetchBytesMax = 1024 * 1024;

/** How much to fetch at once, from one partition's share of the budget. */
export function fetchBytesOf(share: number): number {
  return Math.floor(Math.min(Math.max(share, fetchBytesMin), fetchBytesMax));
}

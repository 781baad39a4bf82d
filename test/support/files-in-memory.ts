import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs';

const memory = '/dev/shm';
const bytesNeeded = 4 * 2 ** 30;

/**
 * Keeps the run's temporary files in memory, if Linux has room there and TMPDIR names no other place. Tests would
 * otherwise spend much of their time in fsync, and a killed process leaves the same bytes either way. Gives the cleanup.
 */
export function useMemoryForFiles() {
  if (process.env.TMPDIR || !existsSync(memory)) return () => {};
  const { bavail, bsize } = statfsSync(memory);
  if (bavail * bsize < bytesNeeded) return () => {};
  const folder = mkdtempSync(`${memory}/stillwell-`);
  process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

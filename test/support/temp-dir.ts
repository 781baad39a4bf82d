import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that goes when the test ends, after everything that was opened later has closed. */
export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), 'stillwell-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

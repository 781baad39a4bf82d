import { statSync, writeFileSync } from 'node:fs';

const lockFileBytes = 16 * 1024;

/** LMDB maps its lock file, and a full disk kills the process with SIGBUS unless the pages are there already. */
export function fillLockFile(path: string): void {
  const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (bytes < lockFileBytes) writeFileSync(path, Buffer.alloc(lockFileBytes));
}

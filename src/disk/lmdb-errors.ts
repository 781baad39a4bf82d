import { Damage } from './page-file.ts';

/** MDB_PAGE_NOTFOUND, MDB_CORRUPTED, MDB_INVALID, MDB_CURSOR_FULL, MDB_PAGE_FULL, MDB_BAD_TXN and MDB_PROBLEM. */
const damageCodes: readonly unknown[] = [-30797, -30796, -30793, -30787, -30786, -30782, -30779];

/** Whether this one file is at fault, so that a new one would do. A sector that cannot be read counts. */
export function isDamage(error: unknown): boolean {
  const { code, syscall } = (error ?? {}) as { code?: unknown; syscall?: unknown };
  return (
    error instanceof Damage ||
    damageCodes.includes(code) ||
    (syscall === 'read' && (code === 'EIO' || code === 'EISDIR'))
  );
}

/** lmdb gives the reason for a failed commit as a second promise, already rejected if there is one to give. */
export function causeOf(error: unknown): Promise<unknown> {
  return Promise.race([(error as { commitError?: Promise<never> }).commitError, undefined]).then(
    () => error,
    (cause) => cause,
  );
}

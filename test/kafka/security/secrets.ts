import { inspect } from 'node:util';
import { expect } from 'vitest';
import { keyPassword } from './certificates.ts';
import { tokenHeader } from './oauth.ts';
import { password } from './secured-broker.ts';

/** The password is sought by its last characters, which no escaping changes. */
const signs = [password.slice(password.indexOf('rd:')), 'rd%3A', keyPassword, tokenHeader, 'PRIVATE KEY'];

/** Looks through causes and hidden fields too. */
export function expectNoSecret(value) {
  const all = { depth: null, showHidden: true, maxArrayLength: null, maxStringLength: null };
  const text = typeof value === 'string' ? value : inspect(value, all);
  expect(signs.filter((sign) => text.includes(sign))).toEqual([]);
}

/** A logger that keeps every level. */
export function recordingLogger() {
  const lines = [];
  const levels = ['debug', 'info', 'warn', 'error'];
  const logger = Object.fromEntries(
    levels.map((level) => [level, (fields, message) => lines.push({ ...fields, level, message })]),
  );
  return { logger, lines };
}

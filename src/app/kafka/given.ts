import { readFileSync } from 'node:fs';
import { StillwellError } from '../../model/errors.ts';
import type { KafkaOptions } from './options.ts';

export type Name = keyof KafkaOptions;

/** No message here quotes a value: any of them may be a secret that was given in the wrong place. */
export function invalid(message: string): StillwellError {
  return new StillwellError('INVALID_SETTING', message);
}

export function flagOf(name: Name): string {
  return name === 'kafkaToken' ? name : `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** An option that would be ignored is refused, since whoever gave it relies on it. */
export function refuseAny(options: KafkaOptions, names: readonly Name[], reason: string): void {
  const name = names.find((it) => options[it] !== undefined && options[it] !== false);
  if (name !== undefined) throw invalid(`${flagOf(name)} ${reason}`);
}

/** Without the line break that editors and `echo` add. */
export function readGiven(name: Name, path: string): string {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw invalid(`cannot read the file of ${flagOf(name)} (${code}); check its path and its permissions`);
  }
  text = text.replace(/^\uFEFF|[\r\n]+$/g, '');
  if (text === '') throw invalid(`the file of ${flagOf(name)} is empty; fill it, or name another`);
  return text;
}

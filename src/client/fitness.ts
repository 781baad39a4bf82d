import { StillwellError } from '../model/errors.ts';
import type { Described } from './catalog.ts';
import { encoding, type WireCodec } from './codecs.ts';
import { badRequest } from './problem.ts';

export function checkWindows({ name, kind }: Described, areWanted: boolean): void {
  if (areWanted === (kind === 'window' || kind === 'session')) return;
  throw badRequest(
    areWanted ? `store ${name} has no windows; use get` : `store ${name} has no single values; read a key's windows`,
  );
}

export function encodeKey<Form extends 'toJson' | 'toText'>(store: Described, key: unknown, form: Form) {
  if (key == null) throw new StillwellError('INVALID_KEY', `the key is ${key}, which no store has as a key`);
  return encoding('key', `store ${store.name}`, () => store.key[form](key)) as ReturnType<WireCodec[Form]>;
}

import { DataError, StillwellError } from '../model/errors.ts';

/** Puts the name of the request's field in front of a codec's refusal. */
export function inField<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof DataError) throw new DataError(error.reason, [name, ...error.path]);
    if (error instanceof StillwellError) throw new StillwellError(error.code, `${name}: ${error.message}`);
    throw error;
  }
}

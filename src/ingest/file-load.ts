import { StillwellError } from '../model/errors.ts';

export interface FileLoad {
  readonly topic: string;
  readonly file: string;
  /** The field of each row that is its key. Without it, keys are null. */
  readonly keyField?: string | undefined;
}

/** Reads `TOPIC=FILE[#KEY_FIELD]`. Only a `#` right after the extension starts the key field, so a path may hold one. */
export function parseFileLoad(text: string): FileLoad {
  const [, topic, file, keyField] = /^([^=]+)=(.+?)(?:(?<=\.[a-z]+)#(.*))?$/is.exec(text) ?? [];
  if (topic === undefined || file === undefined || keyField === '') {
    throw new StillwellError(
      'INVALID_SETTING',
      `${JSON.stringify(text)} does not say what to load; write TOPIC=FILE or TOPIC=FILE#KEY_FIELD`,
    );
  }
  return keyField === undefined ? { topic, file } : { topic, file, keyField };
}

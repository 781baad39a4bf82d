import { DataError, type ErrorCode, messageOf, StillwellError } from '../model/errors.ts';

/** What is wrong with one record, before it is known whether to call it a request's field or a file's row. */
export class Refusal extends StillwellError {
  /** Starts with the record's member, such as `key` or `value`. Empty for the record as a whole. */
  readonly path: readonly string[];

  constructor(path: readonly string[], reason: string, code: ErrorCode = 'BAD_REQUEST', options?: ErrorOptions) {
    super(code, reason, options);
    this.path = path;
  }
}

/** Runs a codec's method on one member of a record. */
export function inMember<In, Out>(member: 'key' | 'value', convert: (input: In) => Out, input: In): Out {
  try {
    return convert(input);
  } catch (cause) {
    if (!(cause instanceof DataError)) throw cause;
    throw new Refusal([member, ...cause.path], cause.reason, 'BAD_REQUEST', { cause });
  }
}

export function refuseTime(cause: unknown): Refusal {
  const reason = `gets no valid time from the source's timestamp callback: ${messageOf(cause)}`;
  return new Refusal(['value'], reason, 'BAD_REQUEST', { cause });
}

/** Users' text for a message: short, and with control characters escaped. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

export function pathText(path: readonly string[]): string {
  return path.map((step) => (/^[\p{L}\p{N}_$-]{1,60}$/u.test(step) ? step : quoted(step))).join('.');
}

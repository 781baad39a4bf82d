import { type ErrorCode, StillwellError } from '../model/errors.ts';

/** An RFC 9457 problem document. */
export interface Problem {
  readonly status: number;
  readonly code: ErrorCode;
  readonly detail: string;
  readonly [extension: string]: unknown;
}

/** An instance's refusal. Its `code` is the document's, and its message the `detail`. */
export class ProblemError extends StillwellError {
  override readonly name: string = 'ProblemError';
  readonly status: number;
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.code, problem.detail);
    this.status = problem.status;
    this.problem = problem;
  }
}

/** The connection failed or fell silent, or a proxy says so. Callers see it only as a cause. */
export class NoAnswer extends Error {
  override readonly name: string = 'NoAnswer';
  /** Whether the request is known to have reached nobody. */
  readonly wasUnsent: boolean;

  constructor(message: string, cause?: unknown) {
    // Node.js says why in the cause's cause; browsers never do.
    const code = (cause as { cause?: { code?: unknown } } | undefined)?.cause?.code;
    super(typeof code === 'string' ? `${message} (${code})` : message, { cause });
    this.wasUnsent = code === 'ECONNREFUSED' || code === 'ENOTFOUND';
  }
}

/** Whether another attempt may do better. */
export function isPassing(error: unknown): error is NoAnswer | ProblemError {
  return error instanceof NoAnswer || (error instanceof ProblemError && [408, 503].includes(error.status));
}

const passingStatuses = [408, 429, 502, 503, 504];

/** What an answer other than a 200 means. Only an instance's own 404 can say that a key is absent. */
export function refusalOf(url: string, status: number, text: string): Error {
  const problem = jsonOf(text) as Partial<Problem> | null | undefined;
  if (problem?.status === status && typeof problem.code === 'string' && typeof problem.detail === 'string') {
    return new ProblemError(problem as Problem);
  }
  if (passingStatuses.includes(status)) return new NoAnswer(`${url} answered with status ${status}`);
  // A browser gives a redirect the status 0.
  const isRedirect = status === 0 || (status >= 300 && status < 400);
  return foreignAnswer(url, isRedirect ? 'a redirect, which is not followed' : `status ${status}`);
}

export function foreignAnswer(url: string, answer: string): StillwellError {
  const remedy = 'check that the URL leads to an instance, and look at any proxy before it';
  return new StillwellError('INTERNAL', `${url} answered with ${answer}, and not as Stillwell does; ${remedy}`);
}

/** Undefined if the text is no JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function badRequest(detail: string): StillwellError {
  return new StillwellError('BAD_REQUEST', detail);
}

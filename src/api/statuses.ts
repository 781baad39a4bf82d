import type { ErrorCode } from '../model/errors.ts';

/** A `Record`, so that a new code does not compile until it has a status. */
export const statuses: Readonly<Record<ErrorCode, number>> = {
  BAD_REQUEST: 400,
  BAD_ROW: 400,
  INVALID_DATA: 400,
  INVALID_KEY: 400,
  INVALID_TIMESTAMP: 400,
  KEY_TOO_LONG: 400,
  TOPIC_NOT_WRITABLE: 403,
  NOT_A_PEER: 403,
  KEY_NOT_FOUND: 404,
  STORE_NOT_FOUND: 404,
  TOPIC_NOT_FOUND: 404,
  ROUTE_NOT_FOUND: 404,
  METHOD_NOT_ALLOWED: 405,
  REQUEST_TIMEOUT: 408,
  HISTORY_EXPIRED: 410,
  BODY_TOO_LARGE: 413,
  RECORD_TOO_LARGE: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  HEADERS_TOO_LARGE: 431,

  // The operator's to mend. Their messages may hold paths or a callback's words, so they go to the log alone.
  INTERNAL: 500,
  INVALID_APP: 500,
  INVALID_SETTING: 500,
  NOT_COPARTITIONED: 500,
  PORT_IN_USE: 500,
  FOLDER_IN_USE: 500,
  STATE_MISMATCH: 500,
  TOPIC_MISCONFIGURED: 500,
  CALLBACK_FAILED: 500,
  OFFSET_OUT_OF_RANGE: 500,
  CORRUPT_BATCH: 500,
  STORAGE_FAILED: 500,

  // The broker said no, and would again.
  BROKER_REFUSED: 502,
  COMMIT_REFUSED: 502,

  // Not knowing.
  NOT_READY: 503,
  UNAVAILABLE: 503,
  BROKER_UNREACHABLE: 503,
  FENCED: 503,
  COMMIT_ABORTED: 503,
  COMMIT_IN_DOUBT: 503,
  CLOSED: 503,
};

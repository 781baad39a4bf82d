import { isJsonData } from '../model/codecs/json-data.ts';
import { copyData } from '../model/copy.ts';
import type { Duration } from '../model/duration.ts';
import { hasCode, messageOf, StillwellError } from '../model/errors.ts';
import { limits } from '../model/limits.ts';
import type { NewRecord } from '../model/new-record.ts';
import { throwIfAnyAborted } from './abort.ts';
import type { Described } from './catalog.ts';
import { encoding } from './codecs.ts';
import type { Context } from './context.ts';
import { isVisibleAscii } from './options.ts';
import { badRequest, NoAnswer, ProblemError } from './problem.ts';

export interface WriteSettings {
  /** For a day, a write with this key counts once. By default the client makes one for each call. */
  readonly idempotencyKey?: string | undefined;
  readonly timeout?: Duration | undefined;
  /** A write that is aborted may have been stored. */
  readonly signal?: AbortSignal | undefined;
}

export interface Written {
  readonly count: number;
  readonly position: string;
}

/** Some attempt may have been stored. Send the same records with this key, and they count once. */
export class WriteInDoubtError extends StillwellError {
  override readonly name: string = 'WriteInDoubtError';
  readonly idempotencyKey: string;

  constructor(idempotencyKey: string, cause: unknown) {
    const remedy = `send it again with the idempotencyKey ${idempotencyKey}, and it counts once`;
    super('COMMIT_IN_DOUBT', `the write may have been stored; ${remedy}. The cause: ${messageOf(cause)}`, { cause });
    this.idempotencyKey = idempotencyKey;
  }
}

const settingNames = ['idempotencyKey', 'timeout', 'signal'];

export async function produce(context: Context, name: string, given: readonly NewRecord[], settings: WriteSettings) {
  if (!Array.isArray(given)) throw badRequest('records must be an array');
  const stray = Object.keys(settings).find((each) => !settingNames.includes(each));
  if (stray !== undefined)
    throw badRequest(`${stray} is no setting of produce, which takes ${settingNames.join(', ')}`);
  const { idempotencyKey = newKey() } = settings;
  if (!isVisibleAscii(idempotencyKey)) throw badRequest('idempotencyKey must be ASCII text without spaces');
  // The caller may change its records while this waits.
  const records = Array.from(given, (record: NewRecord) => copyData({ ...record }) as NewRecord);
  const call = context.instances.call(settings);
  const topic = await context.topic(call, name);
  const message = {
    path: `/topics/${topic.name}/records`,
    headers: { 'idempotency-key': idempotencyKey },
    body: bodyOf(topic, records),
  };

  let isInDoubt = false;
  try {
    const written = await context.instances.json<Written>(call, 'position', {
      message: () => message,
      onFailure(error) {
        isInDoubt ||= mayHaveStored(error);
        return false;
      },
    });
    context.ownWrites?.add(written.position);
    return written;
  } catch (error) {
    throwIfAnyAborted(call.signals);
    // What is wrong with the records was wrong at every attempt.
    const isOfRecords = error instanceof ProblemError && [400, 413, 422].includes(error.status);
    throw isInDoubt && !isOfRecords ? new WriteInDoubtError(idempotencyKey, error) : error;
  }
}

function mayHaveStored(error: unknown): boolean {
  if (error instanceof NoAnswer) return !error.wasUnsent;
  return !(error instanceof ProblemError) || error.status === 500 || hasCode(error, 'COMMIT_IN_DOUBT');
}

function bodyOf(topic: Described, records: readonly NewRecord[]): Blob {
  const json = records.map(({ key, value, ...rest }, at) => ({
    ...checkRest(rest, at),
    key: key == null ? key : encoding('key', `records[${at}]`, () => topic.key.toJson(key)),
    value: value == null ? value : encoding('value', `records[${at}]`, () => topic.value.toJson(value)),
  }));
  const body = new Blob([JSON.stringify({ records: json })]);
  // An instance would hang up on it, which looks like a lost connection.
  if (body.size <= limits.bodyBytesMax) return body;
  const cause = `the records take ${body.size} bytes as JSON, and a write may have ${limits.bodyBytesMax}`;
  throw new StillwellError('BODY_TOO_LARGE', `${cause}; split them`);
}

/** JSON would turn a NaN into null, and a Map of headers into none. */
function checkRest(rest: object, at: number): object {
  const [field] = Object.entries(rest).find(([, it]) => it !== undefined && !isJsonData(it, Number.MAX_VALUE)) ?? [];
  if (field === undefined) return rest;
  throw new StillwellError('INVALID_DATA', `records[${at}]: ${field} is something that JSON cannot hold`);
}

let prefix: string | undefined;
let writes = 0;

/** Keys that ascend cost the instances' disks far less than random ones. `randomUUID` would need a secure page. */
function newKey(): string {
  prefix ??= Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36)).join('-');
  return `${prefix}.${(writes++).toString(36).padStart(8, '0')}`;
}

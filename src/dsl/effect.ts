import { codec } from '../model/codecs/index.ts';
import { headersCodec } from '../model/codecs/internal.ts';
import type { Duration } from '../model/duration.ts';
import { invalidApp } from '../plan/names.ts';
import type { EffectNode } from '../plan/nodes.ts';
import { internalStore } from '../plan/stores.ts';
import { checkCount, checkOptions, checkPositiveSpan } from './checks.ts';
import type { Flow, GivenCodecs } from './flow.ts';
import { stateName } from './stores.ts';

export interface EffectOptions {
  /** The lasting name of its queue. */
  readonly name: string;
  /** The calls under way at once, on one instance. The default is 16. */
  readonly concurrency?: number;
  /** After this many further attempts, the record becomes a dead letter. By default they go on for ever. */
  readonly retries?: number;
  /** How long one attempt may take. The default is 30s. */
  readonly timeout?: Duration;
  /** A partition's input waits while this many calls are queued. The default is 10,000. */
  readonly pendingMax?: number;
}

export function addEffect(from: Flow, call: unknown, options: object): void {
  const where = 'effect()';
  const allowed = ['name', 'concurrency', 'retries', 'timeout', 'pendingMax', 'key', 'value'];
  const given = checkOptions(options as EffectOptions & GivenCodecs, allowed, where);
  if (typeof call !== 'function') throw invalidApp(`${where} needs a function, and got ${typeof call}`);
  const name = stateName(given.name, where);
  const [key, value] = [from.codec('key', given, where), from.codec('value', given, where)];
  const retries = given.retries === Number.POSITIVE_INFINITY ? undefined : given.retries;
  from.keyed(name, { key, value, keepsNullKeys: true }, where).to({
    kind: 'effect',
    call: call as EffectNode['call'],
    concurrency: checkCount(given.concurrency, `concurrency of ${where}`) ?? 16,
    retries: checkCount(retries, `retries of ${where}`, 0) ?? Number.POSITIVE_INFINITY,
    timeoutMs: checkPositiveSpan(given.timeout ?? '30s', `timeout of ${where}`),
    pendingMax: checkCount(given.pendingMax, `pendingMax of ${where}`) ?? 10_000,
    stores: [internalStore(name, key, value, headersCodec, codec.json())],
    key,
    value,
  });
}

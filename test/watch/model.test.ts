import { codec, topology } from 'stillwell';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Router } from '../../src/query/router.ts';
import { started } from '../api/shop.ts';
import { seeded } from '../support/seeded.ts';
import { iterated, memoryOf, withLimits } from './watcher.ts';

const keys = Array.from({ length: 400 }, (_, at) => `${'abcd'[at % 4]}${at}`);
/** A page then holds about a hundred rows. */
const padding = 'x'.repeat(5000);
const filters = [
  [{}, () => true],
  [{ from: 'b', to: 'c99' }, (key) => key >= 'b' && key <= 'c99'],
  [{ prefix: 'd' }, (key) => key.startsWith('d')],
];

/** Each write has a number, which is its timestamp too, so a watcher that steps back is seen to. */
async function table(kind, random) {
  const app = topology('model', { key: codec.string(), value: codec.string() });
  app[kind]('rows', { store: 'rows', partitions: 3 });
  const handle = await started(app, { commitInterval: 1 });
  const model = new Map();
  const written = [];
  async function write(some) {
    const records = some.map((key) => {
      const timestamp = written.length;
      const value = random(4) === 0 ? null : `${timestamp}${padding}`;
      if (value === null) model.delete(key);
      else model.set(key, timestamp);
      written.push({ key, value, timestamp });
      return written.at(-1);
    });
    await handle.store('rows').get('a0', { after: (await handle.produce('rows', records)).position });
  }
  const change = () => write(Array.from({ length: 1 + random(30) }, () => keys[random(keys.length)]));
  await write(keys);
  return { handle, model, written, change };
}

/** Rows change between the questions of a page, and some answers come from a copy that lags, as a standby's do. */
function meddle(random, change) {
  const { ask } = Router.prototype;
  const lagging = new Map();
  let last = Promise.resolve();
  const spy = vi.spyOn(Router.prototype, 'ask').mockImplementation(function (store, question, terms) {
    if (question.kind !== 'range') return ask.call(this, store, question, terms);
    const { partition, range, rowsMax } = question;
    const answer = last.then(async () => {
      if (random(3) === 0) await change();
      if (random(3) > 0) return ask.call(this, store, question, terms);
      const whole = { ...question, range: { ...range, from: '' }, rowsMax: 1000, bytesMax: 2 ** 24 };
      if (!lagging.has(partition) || random(4) === 0) lagging.set(partition, await ask.call(this, store, whole, terms));
      const copy = lagging.get(partition);
      const rest = copy.runs[0].rows.filter(([key]) => key >= range.from);
      const rows = rest.slice(0, Math.min(rowsMax, 20));
      return { ...copy, stale: true, runs: [{ rows, more: rows.length < rest.length }] };
    });
    last = answer;
    return answer;
  });
  onTestFinished(() => spy.mockRestore());
}

const runs = Number(process.env.STILLWELL_TEST_SEEDS ?? 8);

test.each(Array.from({ length: runs }, (_, seed) => seed))('no gap and no step back, seed %i', async (seed) => {
  const random = seeded(seed);
  const [filter, isWatched] = filters[seed % 3];
  const isCramped = seed % 2 === 1;
  if (isCramped) withLimits({ watcherBytesMax: 50_000 });
  const { handle, model, written, change } = await table(seed % 4 === 3 ? 'globalTable' : 'table', random);
  meddle(seeded(`${seed} copies`), change);

  const view = new Map();
  const seen = new Map();
  let watch = iterated(handle.store('rows').watch(filter));
  let [isReady, mayRepeat, mustReset, lastKey] = [false, false, false, ''];

  async function step() {
    const { type, key, value = null, timestamp, reason } = await watch.next();
    if (mustReset) expect(type).toBe('reset');
    if (type === 'reset') {
      if (!mustReset) expect([isCramped, reason]).toEqual([true, expect.stringMatching(/just after a snapshot/)]);
      for (const map of [view, seen]) map.clear();
      [isReady, mayRepeat, mustReset, lastKey] = [false, false, false, ''];
    } else if (type === 'ready') {
      expect(isReady).toBe(false);
      isReady = true;
    } else {
      expect(written[timestamp].key === key && written[timestamp].value === value && isWatched(key)).toBe(true);
      expect(timestamp, key).toBeGreaterThan((seen.get(key) ?? -1) - (mayRepeat ? 1 : 0));
      if (!isReady) expect([type, key > lastKey]).toEqual(['row', true]);
      lastKey = key;
      seen.set(key, timestamp);
      if (type === 'row') view.set(key, timestamp);
      else view.delete(key);
    }
  }

  const isCurrent = () => isReady && keys.every((key) => !isWatched(key) || view.get(key) === model.get(key));
  for (let round = 0; round < 24; round++) {
    // A gap would leave it waiting here.
    const stops = [() => random(60) === 0, () => isReady, () => false][random(3)];
    while (!isCurrent() && !stops()) await step();
    const action = random(5);
    if (action === 0) for (const { holder } of memoryOf(handle).shares) holder.shed();
    else if (action <= 2) await change();
    else if (watch.id !== undefined) {
      await watch.close();
      if (action === 3) await change();
      watch = Object.assign(iterated(handle.store('rows').watch({ ...filter, lastEventId: watch.id })), {
        id: watch.id,
      });
      [mustReset, mayRepeat] = [!isReady, true];
    }
  }
  while (!isCurrent()) await step();
  await watch.close();
  expect(memoryOf(handle).bytes).toBe(0);
});

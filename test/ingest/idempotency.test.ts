import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Ledger } from '../../src/ingest/idempotency/ledger.ts';
import { Writes } from '../../src/ingest/writes.ts';
import { StillwellError } from '../../src/model/errors.ts';
import { limits } from '../../src/model/limits.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { lmdbFolder } from '../../src/state/lmdb/lmdb-folder.ts';
import { append } from '../support/log-fixture.ts';
import { contractLogs, logs, openEmbedded } from '../support/logs.ts';
import { tempDir } from '../support/temp-dir.ts';
import { appOn, withCommits } from './fixture.ts';

const order = (id, cents = 1) => ({ key: id, value: { id, cents } });
const idsIn = async (app) => (await app.stored()).map(({ value }) => JSON.parse(value).id).sort();
const idsUpTo = (length) => Array.from({ length }, (_, at) => `order-${at}`).sort();

/** One instance's writes. `send` writes one order under its id. */
async function instanceOf(app, name = 'a', { log = app.log, path = tempDir(), patienceMs = 60_000, rivals = [] } = {}) {
  const { plan, topics, topic } = app;
  const idOf = (instance) => `${plan.appId}-writes-${instance}`;
  const folder = lmdbFolder(path);
  const ledger = new Ledger({ topic: plan.topics.idempotency, log, folder, logger: silentLogger });
  onTestFinished(() => ledger.close());
  await ledger.start();
  const fence = () => rivals.map((rival) => log.claim(idOf(rival)).catch(() => {}));
  const writes = new Writes({ plan, log, topics, writerId: idOf(name), ledger, rivals: { fence, patienceMs } });
  const send = (id, records = [order(id)]) => writes.produce(topic, records, { idempotencyKey: id });
  return { writes, ledger, folder, path, send };
}

/** A log whose first transaction stays open once its turn has come, until `wake`. */
function stalling(log) {
  const gates = {};
  const stalled = new Promise((resolve) => Object.assign(gates, { onStalled: resolve }));
  const woken = new Promise((resolve) => Object.assign(gates, { wake: resolve }));
  const around = (commit, { epilogue }, number) => {
    const { confirm } = epilogue;
    if (number === 1)
      epilogue.confirm = (offset) =>
        confirm(offset)
          .then(gates.onStalled)
          .then(() => woken);
    return commit();
  };
  return { log: withCommits(log, around), stalled, wake: gates.wake };
}

describe.each(logs)('on the $name log', ({ open }) => {
  test('repeats count once and get the first answer, be they concurrent, later, or after a restart', async () => {
    const app = await appOn(await open());
    let commits = 0;
    const first = await instanceOf(app, 'a', { log: withCommits(app.log, (commit) => commit(commits++)) });
    const ids = idsUpTo(20);
    const plain = first.writes.produce(app.topic, [order('plain')]);
    const [answers, ...repeats] = await Promise.all([0, 1, 2].map(() => Promise.all(ids.map((id) => first.send(id)))));
    expect([repeats, (await plain).count, commits]).toEqual([[answers, answers], 1, 1]);

    await first.send('later');
    expect(await first.send(ids[0])).toEqual(answers[0]);
    await first.ledger.close();
    for (const path of [first.path, tempDir()]) {
      const next = await instanceOf(app, 'a', { path });
      expect(await Promise.all(ids.map((id) => next.send(id)))).toEqual(answers);
      await next.ledger.close();
    }
    expect(await idsIn(app)).toEqual(['later', ...ids, 'plain']);
  });

  test.each(['before', 'after'])('a write that was cut off %s its commit counts once when sent again', async (when) => {
    const app = await appOn(await open());
    const cut = async (commit, _, number) => {
      if (number > 1) return commit();
      if (when === 'after') await commit();
      throw new StillwellError('COMMIT_IN_DOUBT', 'no answer');
    };
    const { send } = await instanceOf(app, 'a', { log: withCommits(app.log, cut) });
    await expect(send('x')).rejects.toThrow('send it again with the same key');
    expect([(await send('x')).count, await idsIn(app)]).toEqual([1, ['x']]);
  });

  test('receipts go after a day, from the disk and from the log', async () => {
    const app = await appOn(await open());
    const { send, ledger, folder } = await instanceOf(app);
    const now = Date.now();
    vi.useFakeTimers({ toFake: ['Date'], now: now - limits.idempotencyKeyMs - 60_000 });
    onTestFinished(() => vi.useRealTimers());
    const old = await Promise.all(idsUpTo(1500).map((id) => send(id)));
    vi.setSystemTime(now - 61_000);
    const young = await send('young');
    await ledger.tidy();
    expect(await send('order-0')).toEqual(old[0]);

    vi.useRealTimers();
    const again = await send('order-0', [order('again')]);
    await send('order-0', [order('again')]);
    await ledger.tidy();
    expect([await send('young'), await send('order-0', [order('again')])]).toEqual([young, again]);
    await ledger.close();
    const store = await folder.open('@idempotency', 0, true);
    const rows = [...store.range({ from: '', below: null, reverse: false })];
    await store.close();
    expect(rows.map(([key]) => (key[0] === 'k' ? key : key[0]))).toEqual(['korder-0', 'kyoung', 't', 't']);
    const [{ start }] = await app.log.ranges([{ topic: app.plan.topics.idempotency, partition: 0 }]);
    expect(start).toBeGreaterThan(0);
    expect(await (await instanceOf(app)).send('young')).toEqual(young);
  });
});

describe.each(contractLogs.filter(({ name }) => name !== 'embedded'))(
  'among instances on the $name log',
  ({ open }) => {
    test('each of many keys, sent to all at once, counts once', async () => {
      const app = await appOn(await open());
      const instances = await Promise.all([...'abc'].map((name) => instanceOf(app, name)));
      const ids = idsUpTo(60);
      const sendAll = async ({ send }, index) => {
        const answers = {};
        // In other orders, so that transactions overlap in part.
        const turn = [...ids.slice(7 * index), ...ids.slice(0, 7 * index)];
        const sendOn = async () => {
          for (let id = turn.shift(); id !== undefined; id = turn.shift()) answers[id] = await send(id);
        };
        await Promise.all(Array.from({ length: 10 }, sendOn));
        return answers;
      };
      const [answers, ...others] = await Promise.all(instances.map(sendAll));
      expect([others, await idsIn(app)]).toEqual([[answers, answers], ids]);
    });

    test('a retry waits for the attempt that is under way, and its companions are stored', async () => {
      const app = await appOn(await open());
      const { log, stalled, wake } = stalling(app.log);
      const attempt = (await instanceOf(app, 'a', { log })).send('x');
      await stalled;
      const other = await instanceOf(app, 'b');
      const retries = Promise.all([other.send('x'), other.send('y'), other.writes.produce(app.topic, [order('z')])]);
      const receipts = [{ topic: app.plan.topics.idempotency, partition: 0 }];
      await expect.poll(async () => (await app.log.ranges(receipts))[0].end).toBe(2);
      wake();
      expect([(await retries)[0], await idsIn(app)]).toEqual([await attempt, ['x', 'y', 'z']]);
    });

    test('one that stalls in its transaction is fenced, and on waking gives the answer of the retry', async () => {
      const app = await appOn(await open());
      const { log, stalled, wake } = stalling(app.log);
      const attempt = (await instanceOf(app, 'a', { log })).send('x');
      await stalled;
      const stranger = await instanceOf(app, 'b', { patienceMs: 10 });
      await expect(stranger.send('x')).rejects.toMatchObject({ code: 'UNAVAILABLE' });
      const retry = await (await instanceOf(app, 'c', { patienceMs: 1000, rivals: ['a'] })).send('x');
      wake();
      expect([await attempt, await idsIn(app)]).toEqual([retry, ['x']]);
    });
  },
);

test('a key stands for its records, but not for the times and partitions that they were given', async () => {
  const app = await appOn(await openEmbedded());
  const { send } = await instanceOf(app);
  const record = { value: { id: 'a', cents: 1 }, headers: { a: 'b', c: null } };
  const answer = await send('k', [record]);
  expect(await send('k', [{ headers: { c: null, a: 'b' }, key: null, value: record.value }])).toEqual(answer);
  const changes = [{ key: '' }, { value: { id: 'a', cents: 2 } }, { timestamp: 1 }, { partition: 0 }];
  const headers = [{ a: 'b', c: '' }, { ab: '', c: null }, { a: 'b' }].map((it) => ({ headers: it }));
  for (const records of [[], [record, record], ...[...changes, ...headers].map((it) => [{ ...record, ...it }])])
    await expect(send('k', records)).rejects.toMatchObject({ code: 'IDEMPOTENCY_KEY_REUSED' });

  const [empty, other] = await Promise.allSettled([send('none', []), send('none')]);
  expect([empty.value.count, other.reason.code, await idsIn(app)]).toEqual([0, 'IDEMPOTENCY_KEY_REUSED', ['a']]);
});

test('a write that is refused leaves its key free, and one without a key leaves no trace', async () => {
  const app = await appOn(await openEmbedded());
  const { send, writes, path } = await instanceOf(app);
  await writes.produce(app.topic, [order('plain')]);
  await expect(send('k', [order('a', 0.5)])).rejects.toMatchObject({ code: 'BAD_REQUEST' });
  for (const key of ['', 'a b', 'é', 'k'.repeat(256), 5, null]) await expect(send(key, [])).rejects.toThrow('1 to 255');
  expect([readdirSync(path), (await app.log.describe([app.plan.topics.idempotency])).size]).toEqual([[], 0]);
  expect([(await send('k')).count, (await send('k'.repeat(255))).count]).toEqual([1, 1]);
});

test("a copy of the receipts that is damaged, or another log's, is built anew", async () => {
  const [app, otherApp] = [await appOn(await openEmbedded()), await appOn(await openEmbedded())];
  const { send, ledger, path } = await instanceOf(app);
  const answer = await send('x');
  await ledger.close();
  writeFileSync(join(path, '@idempotency/0/data.mdb'), 'garbage'.repeat(9999));
  const mended = await instanceOf(app, 'a', { path });
  expect(await mended.send('x')).toEqual(answer);
  await mended.ledger.close();

  await (await instanceOf(otherApp)).send('y');
  await (await instanceOf(otherApp, 'a', { path })).send('x');
  expect([await idsIn(app), await idsIn(otherApp)]).toEqual([['x'], ['x', 'y']]);
});

test('where the receipts cannot be read, only writes with a key fail', async () => {
  const app = await appOn(await openEmbedded());
  const { send, writes } = await instanceOf(app);
  await Promise.all([send('x'), send('x')]);
  const place = { topic: app.plan.topics.idempotency, partition: 0 };
  const offset = await append(await app.log.claim('stranger'), place, [[null, 'no receipt']]);
  const [keyed, plain] = await Promise.allSettled([send('y'), writes.produce(app.topic, [order('z')])]);
  expect([keyed.reason, plain.value]).toMatchObject([{ code: 'TOPIC_MISCONFIGURED' }, { count: 1 }]);
  await app.log.purge([{ ...place, offset }]);
  await Promise.all([send('x'), send('y')]);
  expect(await idsIn(app)).toEqual(['x', 'y', 'z']);
});

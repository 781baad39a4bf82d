import { expect, onTestFinished, test, vi } from 'vitest';
import { StillwellError } from '../../src/model/errors.ts';
import { limits } from '../../src/model/limits.ts';
import { lowerLimits } from '../api/lowered-limits.ts';
import { openEmbedded } from '../support/logs.ts';
import { appOn, withCommits } from './fixture.ts';

const order = (id) => [{ key: id, value: { id, cents: 1 } }];

test.each([
  ['claim', 'UNAVAILABLE', []],
  ['commit', 'COMMIT_IN_DOUBT', ['sent']],
  ['aborted commit', 'COMMIT_IN_DOUBT', []],
])('while Kafka leaves its %s unanswered, each write gets its true answer in time', async (step, code, stored) => {
  const app = await appOn(await openEmbedded());
  let endOutage = () => {};
  const outage = new Promise((resolve) => {
    endOutage = resolve;
  });
  const inner = withCommits(app.log, async (commit, _transaction, number) => {
    await outage;
    if (step === 'aborted commit' && number === 1) throw new StillwellError('COMMIT_ABORTED', 'no');
    return commit();
  });
  const writer = step === 'claim' ? undefined : await inner.claim(`${app.plan.appId}-writes`);
  const writers = writer ? [writer] : [];
  const claim = async (id) => writers.pop() ?? outage.then(() => inner.claim(id));
  const writes = app.writesOn({ id: app.log.id, kind: 'kafka', claim });

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const codes = [];
  const send = (id) => writes.produce(app.topic, order(id)).catch((error) => codes.push(error.code));
  send('sent');
  await vi.advanceTimersByTimeAsync(limits.writeMsMax - 1);
  send('queued');
  expect(codes).toEqual([]);
  await vi.advanceTimersByTimeAsync(limits.writeMsMax);
  expect(codes).toEqual([code, 'UNAVAILABLE']);
  vi.useRealTimers();

  endOutage();
  await writes.produce(app.topic, order('later'));
  expect((await app.stored()).map(({ key }) => key).sort()).toEqual(['later', ...stored]);
});

test('writes that grow side by side share the limit of one', async () => {
  const app = await appOn(await openEmbedded());
  lowerLimits({ writeBytesMax: 10_000 });
  const writes = app.writesOn();
  async function* parts(count) {
    for (let at = 0; at < count; at++) yield order('x'.repeat(500));
  }
  const send = (count) =>
    writes.produceJson(app.topic, parts(count)).then(
      (written) => written.count,
      (error) => error.code,
    );
  expect((await Promise.all([send(8), send(8)])).sort()).toEqual([8, 'OVERLOADED']);
  expect(await send(11)).toBe('RECORD_TOO_LARGE');
  expect(await send(8)).toBe(8);
});

import { expect, onTestFinished, test, vi } from 'vitest';
import { openKafkaLog } from '../../src/log/kafka/kafka-log.ts';
import { silenceMsMax } from '../../src/log/kafka/retry.ts';
import { WireReader } from '../../src/log/kafka/wire.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { describeKafka, uniqueName } from '../support/kafka.ts';
import { startProxy } from '../support/kafka-proxy.ts';
import { append, createTopic, joinGroup, valuesOf } from '../support/log-fixture.ts';

async function setUp() {
  const proxy = await startProxy();
  const log = await openKafkaLog({ brokers: [proxy.brokers], clientId: 'test', logger: silentLogger });
  onTestFinished(() => log.close());
  const [place] = await createTopic(log);
  return { proxy, log, place };
}

/** From here on, a request times out only when the test moves the clock. */
function stopTimeouts() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
}

describeKafka('a writer whose connection falls silent', () => {
  test.each(['produce', 'endTxn'])('asks again in time, and its %s takes effect once', async (api) => {
    const { proxy, log, place } = await setUp();
    const writer = await log.claim(uniqueName('writer'));
    stopTimeouts();
    const withheld = proxy.withhold('answer', api);
    const committed = append(writer, place, [['k', 'once']]);
    await withheld;
    vi.advanceTimersByTime(silenceMsMax);
    expect(await committed).toBe(1);
    vi.useRealTimers();
    await expect.poll(() => valuesOf(log, place)).toEqual(['once']);
  });

  test('holds up no other writer, and has told the broker to give up first', async () => {
    const { proxy, log, place } = await setUp();
    const [slow, other] = await Promise.all([1, 2].map(() => log.claim(uniqueName('writer'))));
    stopTimeouts();
    const withheld = proxy.withhold('request', 'produce');
    const stuck = append(slow, place, [['k', 'slow']]);
    const { cut, request } = await withheld;
    expect(await append(other, place, [['k', 'other']])).toBe(1);
    cut();
    await stuck;

    const r = new WireReader(request.subarray(12), false);
    const [, , acks, timeoutMs] = [r.string(), r.string(), r.int16(), r.int32()];
    expect(acks).toBe(-1);
    expect(timeoutMs).toBeLessThan(silenceMsMax);
  });
});

describeKafka('claims', () => {
  test('that only fence leave no connection open, and those of one id share theirs', async () => {
    const { proxy, log, place } = await setUp();
    const id = uniqueName('writer');
    await append(await log.claim(id), place, [['k', 'v']]);
    const before = proxy.connections();
    for (let turn = 0; turn < 5; turn++) {
      await log.claim(uniqueName('departed'));
      await append(await log.claim(id), place, [['k', 'v']]);
    }
    await expect.poll(proxy.connections).toBeLessThanOrEqual(before);
  });
});

describeKafka('a member', () => {
  test('gives up on a heartbeat after a third of its session, and stays', async () => {
    const { proxy, log, place } = await setUp();
    const { group, events } = await joinGroup(log, [place], { sessionTimeoutMs: 30_000 });
    stopTimeouts();
    await proxy.withhold('answer', 'heartbeat');
    expect(await group.describe()).toMatchObject({ stable: true });
    const next = proxy.withhold('answer', 'heartbeat');
    vi.advanceTimersByTime(10_000);
    (await next).cut();
    expect([events.length, group.holdsLease()]).toEqual([1, true]);
  });

  test('goes on beating while its join is held', async () => {
    const { proxy, log, place } = await setUp();
    const { group, events } = await joinGroup(log, [place]);
    stopTimeouts();
    const joining = proxy.withhold('request', 'joinGroup');
    group.rejoin();
    const { cut } = await joining;
    (await proxy.withhold('answer', 'heartbeat')).cut();
    vi.useRealTimers();
    cut();
    await expect.poll(() => events).toHaveLength(2);
    expect(events[1].member.memberId).toBe(events[0].member.memberId);
  });

  test('that leaves during its first join leaves no ghost', async () => {
    const { proxy, log, place } = await setUp();
    const options = { sessionTimeoutMs: 120_000 };
    const first = await joinGroup(log, [place], options);
    // The newcomer's join is blocked for as long as the other member's is held.
    const rejoining = proxy.withhold('request', 'joinGroup', first.member.memberId);
    const join = vi.spyOn(log, 'join');
    void joinGroup(log, [place], { ...options, group: first.member.group });
    const held = await rejoining;
    const memberIds = async () => (await first.group.describe()).members.map(({ memberId }) => memberId);
    expect(await memberIds()).toHaveLength(2);
    await join.mock.results[0].value.leave();
    expect(await memberIds()).toEqual([first.member.memberId]);
    held.cut();
    await expect.poll(() => first.events).toHaveLength(2);
  });

  test('whose first join loses its connection joins once', async () => {
    const { proxy, log, place } = await setUp();
    const withheld = proxy.withhold('answer', 'joinGroup', 'hello');
    const joined = joinGroup(log, [place], { sessionTimeoutMs: 120_000 });
    (await withheld).cut();
    const { group, member } = await joined;
    expect((await group.describe()).members).toMatchObject([{ memberId: member.memberId }]);
  });
});

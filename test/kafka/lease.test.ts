import { expect, onTestFinished, test } from 'vitest';
import { openKafkaLog } from '../../src/log/kafka/kafka-log.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { brokers, describeKafka, uniqueName } from '../support/kafka.ts';
import { startProxy } from '../support/kafka-proxy.ts';

async function join(address, name, evictFirst = () => []) {
  const log = await openKafkaLog({ brokers: address.split(','), clientId: name, logger: silentLogger });
  onTestFinished(() => log.close());
  const nothing = { partitions: [], data: new Uint8Array() };
  const group = log.join({
    group: name,
    topics: [],
    sessionTimeoutMs: 60_000,
    leaseMs: 1000,
    evictFirst,
    joinData: () => new Uint8Array(),
    assign: (members) => new Map(members.map(({ memberId }) => [memberId, nothing])),
    onAssigned() {},
    onExpelled() {},
    onFailed() {},
  });
  await expect.poll(() => group.holdsLease()).toBe(true);
  return group;
}

describeKafka('a lease', () => {
  test('does not come back to an evicted member from a coordinator that accepts any heartbeat', async () => {
    const name = uniqueName('lease');
    const proxy = await startProxy();
    const evicted = await join(proxy.brokers, name);
    const resume = proxy.silence();
    await join(brokers, name, ({ members }) => members.map(({ memberId }) => memberId));
    await expect.poll(() => evicted.holdsLease()).toBe(false);

    proxy.blindHeartbeats();
    resume();
    for (let beat = 0; beat < 3; beat++)
      expect([await evicted.checkIn(), evicted.holdsLease()]).toEqual([false, false]);
  });
});

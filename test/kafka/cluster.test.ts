import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openLog } from '../../src/app/open-log.ts';
import { KafkaCluster } from '../../src/log/kafka/cluster.ts';
import { describeGroupApi, heartbeatApi, joinGroupApi } from '../../src/log/kafka/group-requests.ts';
import { check, errorCodes } from '../../src/log/kafka/kafka-error.ts';
import { retrying } from '../../src/log/kafka/retry.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { brokers, describeKafka, uniqueName } from '../support/kafka.ts';

async function connect(addresses) {
  const cluster = await KafkaCluster.connect({ brokers: addresses, clientId: 'test', logger: silentLogger });
  onTestFinished(() => cluster.close());
  return cluster;
}

async function listen(onSocket) {
  const server = createServer((socket) => onSocket(socket.on('error', () => {}).resume())).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return { server, address: `127.0.0.1:${server.address().port}` };
}

async function closedPort() {
  const { server, address } = await listen(() => {});
  await once(server.close(), 'close');
  return address;
}

describe('connecting to what is not a broker', () => {
  test('a closed port is named, with the cause', async () => {
    const address = await closedPort();
    await expect(connect([address])).rejects.toMatchObject({
      code: 'BROKER_UNREACHABLE',
      message: expect.stringContaining(`${address}: the connection was refused`),
    });
  });

  test.each([
    ['a web server', (socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'), 'closed without an answer'],
    ['a server of another protocol', (socket) => socket.write(Buffer.alloc(8)), "not in Kafka's protocol"],
    ['a silent server', () => {}, 'no answer in 4 s'],
  ])('%s', async (_, onSocket, cause) => {
    const { address } = await listen(onSocket);
    await expect(connect([address])).rejects.toMatchObject({
      code: 'BROKER_UNREACHABLE',
      message: expect.stringContaining(cause),
    });
  });

  test('a signal ends the wait for a silent server, with its reason', async () => {
    const stopping = new AbortController();
    const reason = new Error('stopped');
    const { address } = await listen(() => stopping.abort(reason));
    // With no clock, only the signal can end it.
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    await expect(openLog({ brokers: [address], logger: silentLogger }, 'test', stopping.signal)).rejects.toBe(reason);
  });

  test.each(['', 'http://127.0.0.1:1', '127.0.0.1:port', '127.0.0.1:70000'])('%j is no address', async (address) => {
    await expect(connect([address])).rejects.toMatchObject({ code: 'INVALID_SETTING' });
  });
});

describeKafka('a cluster', () => {
  test('one live address is enough', async () => {
    const cluster = await connect([await closedPort(), ...brokers.split(',')]);
    expect(cluster.id).toMatch(/^[\w-]{22}$/);
  });

  test('a missing topic has no leader', async () => {
    const cluster = await connect(brokers.split(','));
    await expect(cluster.leader({ topic: uniqueName('none'), partition: 0 })).rejects.toMatchObject({
      code: 'TOPIC_NOT_FOUND',
    });
  });

  test('a blocked join holds up no other set of connections, and rejects when its own closes', async () => {
    const cluster = await connect(brokers.split(','));
    const group = uniqueName('group');
    const [first, second] = [cluster.connections(), cluster.connections()];
    const ask = async (set, api) => set.send(await cluster.coordinator('group', group), api);
    const terms = { sessionTimeoutMs: 30_000, rebalanceTimeoutMs: 30_000, protocol: 'test', subscription: Buffer.of() };
    const joinAs = (set, memberId) => ask(set, joinGroupApi({ group, memberId }, terms));
    const enrol = async (set) => {
      const { code, memberId } = await joinAs(set, '');
      if (code !== errorCodes.MEMBER_ID_REQUIRED) check(code);
      return memberId;
    };
    const join = async (set) => joinAs(set, await retrying(() => enrol(set), { deadlineMs: 30_000 }));

    const { memberId, generation } = await join(first);
    const blocked = join(second);
    await expect
      .poll(() => ask(first, heartbeatApi({ group, memberId }, generation)))
      .toEqual({ code: errorCodes.REBALANCE_IN_PROGRESS });
    expect(await ask(first, describeGroupApi(group))).toMatchObject({ state: 'PreparingRebalance' });

    second.close();
    await expect(blocked).rejects.toMatchObject({ code: 'CLOSED' });
  });
});

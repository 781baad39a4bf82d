import { expect, test } from 'vitest';
import { writerIds } from '../../src/runtime/environment.ts';
import { describeKafka } from '../support/kafka.ts';
import { freePort } from '../support/process.ts';
import { expectExact, round, startTraffic, users } from './clicks.ts';
import { contentsOf, deploy, json, request, settled } from './deployment.ts';
import { falseCount, openTransaction } from './stock-client.ts';

/** The partitions whose owner differs, as `[from, to]`. */
const moves = (before, after) =>
  Object.keys(before).flatMap((store) =>
    before[store].map((from, partition) => [from, after[store][partition]]).filter(([from, to]) => from !== to),
  );

describeKafka('under steady writes and reads', () => {
  test('no read fails and counts stay exact through a join, a restart, a crash and a stop', async () => {
    const app = deploy('clicks');
    // Only an eviction can end the dead member's stay before the reads time out.
    const [a, b] = await app.startMany(2, { args: ['--session-timeout', '5m'] });
    const ofTwo = await settled([a, b]);
    const port = await freePort();
    const traffic = await startTraffic(app, a, [a, b, { url: `http://127.0.0.1:${port}` }]);

    let c = await app.start({ port });
    const ofThree = await settled([a, b, c]);
    expect(moves(ofTwo, ofThree).map(([, to]) => to)).toEqual([c.url, c.url, c.url, c.url]);
    await traffic.flows();

    await c.kill('SIGKILL');
    c = await app.start(c.place);
    await settled([a, b, c]);
    await traffic.flows();

    await settled([a, b, c]);
    process.kill(b.pid, 'SIGSTOP');
    // A kill seldom falls inside a transaction, so these stand in. Unless they are aborted, nothing moves again.
    const { tasks, writes } = writerIds(app.id, b.url);
    await Promise.all([
      openTransaction(tasks, `${app.id}-by-user-changelog`, users.map(falseCount)),
      openTransaction(
        writes,
        `${app.id}-clicks`,
        users.map((key) => ({ key, value: '{"page":"uncommitted"}' })),
      ),
    ]);
    await b.kill('SIGKILL');
    const statuses = (keys) =>
      Promise.all(keys.map(async (key) => (await request(`${a.url}/stores/by-user/${key}?timeout=60s`)).status));
    const [hits, misses] = await Promise.all([statuses(users), statuses(users.map((user) => `not-${user}`))]);
    expect([...new Set(hits), ...new Set(misses)]).toEqual([200, 404]);
    await settled([a, c]);
    await traffic.flows();

    expect(await c.kill('SIGTERM')).toMatchObject({ status: 0 });
    await settled([a]);
    await traffic.flows();
    await expectExact(app, [a], await traffic.stop());
  });

  test('a silent instance is evicted with no failed read; awake, it commits nothing, claims nothing, and joins again', async () => {
    const app = deploy('clicks');
    const [a, zombie] = await app.startMany(2, { args: ['--session-timeout', '5m', '--silence-timeout', '4s'] });
    await settled([a, zombie]);
    const traffic = await startTraffic(app, a, [a, zombie]);
    await traffic.flows();

    process.kill(zombie.pid, 'SIGSTOP');
    await settled([a]);
    expect(a.logged('does not answer').map(({ url }) => url)).toContain(zombie.url);
    const newcomers = round().map(({ key, value }) => ({ key: `new-${key}`, value }));
    await app.write(a, 'clicks', newcomers);
    const floors = await contentsOf(a, 'by-user');
    // These wait in its sockets, so they meet it before it has heard from the group.
    const asked = Object.keys(floors).map(async (key) => ({
      key,
      ...(await request(`${zombie.url}/stores/by-user/${key}?timeout=0`)),
    }));
    await json(`${a.url}/cluster`);
    process.kill(zombie.pid, 'SIGCONT');

    const isHonest = ({ key, status, body }) =>
      status === 503 || (status === 200 && (body.stale || body.value >= floors[key]));
    expect((await Promise.all(asked)).filter((answer) => !isHonest(answer))).toEqual([]);
    await settled([a, zombie]);
    expect(zombie.logged('expelled')).not.toEqual([]);
    await traffic.flows();
    // Its writer of HTTP writes was fenced too.
    await app.write(zombie, 'clicks', newcomers);
    await expectExact(app, [a, zombie], [...(await traffic.stop()), ...newcomers, ...newcomers]);
  });
});

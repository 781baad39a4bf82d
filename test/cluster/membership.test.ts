import { expect, test } from 'vitest';
import { describeKafkaTools, kcat } from '../support/kafka.ts';
import { expectExact, round, startTraffic, users } from './clicks.ts';
import { contentsOf, deploy, settled } from './deployment.ts';
import { stockAdmin } from './stock-client.ts';

describeKafkaTools('the group', () => {
  test('a join restarts only the tasks that move', async () => {
    const app = deploy('clicks');
    const first = await app.start();
    await app.write(first, 'clicks', round());
    await expectExact(app, [first], round());
    const second = await app.start();
    const owners = await settled([first, second]);
    await app.write(first, 'clicks', round(1));
    await expectExact(app, [first, second], [...round(), ...round(1)]);

    // A task that starts commits its checkpoint again, unchanged. Nothing else repeats one.
    const lines = (await kcat(['-C', '-e', '-q', '-t', `${app.id}-checkpoints`, '-f', '%k %s\n']))
      .split('\n')
      .map((line) => line.replace(/,"tails".*/, ''));
    const restarted = lines
      .filter((line, index) => lines.indexOf(line) < index)
      .map((line) => {
        const [, partition] = /:(\d+) /.exec(line);
        return owners[line.includes('-pages-') ? 'by-page' : 'by-user'][partition];
      });
    expect(new Set(restarted)).toEqual(new Set([second.url]));
  });

  test('a session timeout that the broker refuses ends the instance, with the remedy', async () => {
    const { status, stderr } = await (await deploy('clicks').spawn({ args: ['--session-timeout', '1s'] })).exited;
    expect(status).toBeGreaterThan(0);
    expect(stderr).toMatch(/^stillwell: .*--session-timeout.*group\.min\.session\.timeout\.ms/m);
  });

  test('of two instances that advertise one URL, the later ends and the earlier goes on', async () => {
    const app = deploy('clicks');
    const first = await app.start();
    await app.write(first, 'clicks', round());
    const { status, stderr } = await (await app.spawn({ args: ['--advertise', first.url] })).exited;
    expect(status).toBeGreaterThan(0);
    expect(stderr).toContain(`also advertises ${first.url}`);

    await app.write(first, 'clicks', round(1));
    await expectExact(app, [first], [...round(), ...round(1)]);
  });

  test('an instance that crashes during a rebalance is not taken for the twin of its successor', async () => {
    const app = deploy('clicks');
    const admin = await stockAdmin();
    const group = async () => (await admin.describeGroups([app.id])).groups[0];
    // A member that is stopped holds a rebalance open.
    const slow = await app.start({ args: ['--session-timeout', '30s'] });
    process.kill(slow.pid, 'SIGSTOP');
    const crashing = await app.spawn();
    await expect.poll(async () => (await group()).members).toHaveLength(2);
    const known = (await group()).members.map(({ memberId }) => memberId);
    await crashing.kill('SIGKILL');
    const successor = await app.spawn(crashing.place);
    await expect.poll(async () => (await group()).members.some(({ memberId }) => !known.includes(memberId))).toBe(true);
    process.kill(slow.pid, 'SIGCONT');

    await successor.ready;
    await settled([slow, successor]);
  });

  test('a version with a new store runs beside the old one, and the counts carry on', async () => {
    const app = deploy('clicks');
    const old = await app.start();
    const changed = await app.start({ env: { COUNTS_SITES: 'yes' } });
    const traffic = await startTraffic(app, changed, [old, changed]);
    await settled([old, changed]);
    await traffic.flows();
    expect(await old.kill('SIGTERM')).toMatchObject({ status: 0 });
    await settled([changed], ['by-user', 'by-page', 'by-site']);
    await traffic.flows();
    await expectExact(app, [changed], await traffic.stop());

    const { site } = await contentsOf(changed, 'by-site');
    await app.write(changed, 'clicks', round());
    expect(await contentsOf(changed, 'by-site')).toEqual({ site: site + users.length });
  });
});

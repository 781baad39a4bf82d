import { expect, test } from 'vitest';
import { codec, topology } from '../../src/index.ts';
import { writerIds } from '../../src/runtime/environment.ts';
import { appSite } from '../support/app.ts';
import { describeKafkaTools } from '../support/kafka.ts';
import { startProxy } from '../support/kafka-proxy.ts';
import { expectExact, round, users } from './clicks.ts';
import { contentsOf, deploy, json, partitionsOf, settled } from './deployment.ts';
import { falseCount, openTransaction, stockAdmin } from './stock-client.ts';

describeKafkaTools('a commit', () => {
  test('counts once when it or its answer is lost, and shows only once it is confirmed', async () => {
    const proxy = await startProxy();
    const app = deploy('clicks', ['--brokers', proxy.brokers]);
    let instance = await app.start();
    await settled([instance]);
    const clicks = round();
    await app.write(instance, 'clicks', clicks);

    // Taking the writer's id keeps it from asking again, so only the log can tell it how the commit ended.
    const fence = async () => {
      const id = writerIds(app.id, instance.url).tasks;
      await (await openTransaction(id, `${app.id}-by-user-changelog`, [falseCount(users[0])])).abort();
    };
    const crash = async () => {
      await instance.kill('SIGKILL');
      instance = await app.start(instance.place);
    };
    for (const meanwhile of [() => {}, fence, crash]) {
      for (const part of ['request', 'answer']) {
        await expectExact(app, [instance], clicks);
        const before = await contentsOf(instance, 'by-user');
        const withheld = proxy.withhold(part, 'endTxn', '-tasks-');
        clicks.push(...round());
        await app.write(instance, 'clicks', round());
        const { cut } = await withheld;
        const { rows } = await json(`${instance.url}/stores/by-user`);
        expect(Object.fromEntries(rows.map(({ key, value }) => [key, value]))).toEqual(before);
        await meanwhile();
        cut();
      }
      await expectExact(app, [instance], clicks);
      if (meanwhile === fence) {
        expect(instance.logged('a commit failed')).toMatchObject([
          { code: 'COMMIT_IN_DOUBT' },
          { code: 'COMMIT_IN_DOUBT' },
        ]);
      }
    }
  });

  test('of a write that Kafka does not answer ends in doubt at a stop, which it does not hold up', async () => {
    const proxy = await startProxy();
    const site = appSite('kafka');
    const app = topology(site.id, { key: codec.string(), value: codec.string() });
    app.table(site.topic('in'), { partitions: 1 });
    const handle = await site.start(app, { brokers: proxy.brokers });
    const withheld = proxy.withhold('answer', 'endTxn', '-writes-');
    const outcome = handle.produce(site.topic('in'), [{ key: 'a', value: 'b' }]).catch((error) => error);
    await withheld;
    await handle.close();
    expect(await outcome).toMatchObject({ code: 'COMMIT_IN_DOUBT' });
  });

  test('that a sink refuses stops only the task that wrote the record', async () => {
    const app = deploy('relay');
    // A compacted topic takes no record without a key.
    const configEntries = [{ name: 'cleanup.policy', value: 'compact' }];
    await (await stockAdmin()).createTopics({
      topics: [{ topic: `${app.id}-copies`, numPartitions: 3, configEntries }],
    });
    const instance = await app.startHere({ commitInterval: '1s' });
    await settled([instance], ['notes']);
    const notes = users.map((key) => ({ key, value: 'fine' }));
    await app.write(instance, 'notes', notes);
    await contentsOf(instance, 'notes');

    await app.write(instance, 'notes', [...notes, { key: null, value: 'refused', partition: 1 }]);
    await expect
      .poll(() => partitionsOf(instance, 'notes'))
      .toMatchObject([
        { state: 'running', lag: 0 },
        { state: 'stopped', error: expect.stringContaining(`${app.id}-copies`) },
        { state: 'running', lag: 0 },
      ]);
    for (const user of users) {
      const { partition, value } = await json(`${instance.url}/stores/notes/${user}`);
      if (partition !== 1) expect(value).toBe(2);
    }
  });
});

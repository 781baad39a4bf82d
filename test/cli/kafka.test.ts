import { expect, test } from 'vitest';
import { brokers, describeKafka, uniqueName } from '../support/kafka.ts';
import { runCommand, spawnInstance } from '../support/process.ts';
import { folderWith, getJson, refusalOf, visitsApp } from './app-folder.ts';

/** An app, and a topic, that no other test on the shared broker has. */
function ownApp(sourceOptions: string) {
  const topic = uniqueName('visits');
  const app = visitsApp(uniqueName('site')).replace("'visits', {", `'${topic}', { ${sourceOptions}`);
  return { topic, cwd: folderWith({ 'app.mjs': app, 'visits.csv': 'page,ms\na,1\na,2\n' }) };
}

describeKafka('the command on Kafka', () => {
  test('stops cleanly while it waits for a topic', async () => {
    const { topic, cwd } = ownApp('');
    const instance = await spawnInstance('app.mjs', ['--brokers', brokers], { cwd });
    await instance.printed('stderr', new RegExp(topic));
    expect((await fetch(`${instance.url}/readyz`)).status).toBe(503);
    expect(await instance.kill()).toMatchObject({ status: 0, stdout: '' });
  });

  test('a wildcard listener with nothing to advertise is refused', async () => {
    const call = ['run', 'app.mjs', '--port', '0', '--brokers', brokers, '--host', '0.0.0.0'];
    expect(refusalOf(await runCommand(call, ownApp('')))).toContain('add --advertise');
  });

  test('load works beside a running instance', async () => {
    const { topic, cwd } = ownApp('partitions: 2,');
    const instance = await spawnInstance('app.mjs', ['--brokers', brokers], { cwd });
    await instance.ready;
    const loaded = await runCommand(['load', 'app.mjs', `${topic}=visits.csv#page`, '--brokers', brokers], { cwd });
    expect(loaded).toMatchObject({ status: 0, stdout: `visits.csv: loaded 2 rows into ${topic}\n` });
    expect(await getJson(`${instance.url}/stores/views/a?after=now`)).toMatchObject({ value: 2 });
  });
});

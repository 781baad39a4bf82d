import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, runCommand, spawnCommand, spawnInstance } from '../support/process.ts';
import { folderWith, getJson, refusalOf, visitsApp } from './app-folder.ts';

const load = ['--load', 'visits=visits.csv#page'];
const pasted = (greeting: string) =>
  JSON.parse(execSync(/curl .*/.exec(greeting)[0], { encoding: 'utf8', stdio: 'pipe' }));

describe('the greeting', () => {
  test('has the address, the stores and a curl line for a real key, however odd', async () => {
    const key = "it's $HOME/é ?#[1]*";
    const cwd = folderWith({ 'visits.csv': `page,ms\n..,1\n${key},2\n${key},3\n` });
    const instance = await spawnInstance('app.ts', load, { cwd });
    await instance.ready;
    expect(instance.stdout()).toContain(`site at ${instance.url}\n  Stores:  views\n`);
    expect(pasted(instance.stdout())).toMatchObject({ key, value: 2 });

    const { status, stderr } = await instance.kill('SIGINT');
    expect(status).toBe(0);
    for (const line of stderr.split('\n').filter(Boolean)) expect(JSON.parse(line)).toHaveProperty('msg');
  });

  test('offers a scan of an empty store; settings come from variables', async () => {
    const cwd = folderWith();
    const env = { STILLWELL_PORT: '0', STILLWELL_STATE_DIR: 'kept', STILLWELL_LOG_LEVEL: 'silent' };
    const instance = spawnCommand(['run', 'app.mjs'], { cwd, env });
    await instance.printed('stdout', /curl .*\n/);
    expect(pasted(instance.stdout())).toMatchObject({ rows: [] });
    expect(existsSync(join(cwd, 'kept'))).toBe(true);
    expect(await instance.kill()).toMatchObject({ status: 0, stderr: '' });
  });
});

describe('a start that cannot work gets one message', () => {
  test('a port or a folder that another instance holds', async () => {
    const cwd = folderWith({ 'visits.csv': 'page,ms\na,1\n' });
    const first = await spawnInstance('app.mjs', [], { cwd });
    await first.ready;
    const [port, folder, loading] = await Promise.all([
      runCommand(['run', 'app.mjs', '--port', `${first.port}`, '--state-dir', 'other'], { cwd }),
      runCommand(['run', 'app.mjs', '--port', '0'], { cwd }),
      runCommand(['load', 'app.mjs', 'visits=visits.csv#page'], { cwd }),
    ]);
    expect(refusalOf(port)).toMatch(new RegExp(`${first.port}.*in use.*--port`));
    expect(refusalOf(folder)).toContain(`in use by process ${first.pid}`);
    expect(refusalOf(loading)).toContain('POST /topics/NAME/rows');
    expect(await getJson(`${first.url}/stores/views`)).toMatchObject({ rows: [] });
  });

  test('an unreachable broker', async () => {
    const broker = `127.0.0.1:${await freePort()}`;
    const result = await runCommand(['run', 'app.mjs', '--port', '0', '--brokers', broker], { cwd: folderWith() });
    expect(refusalOf(result)).toContain(broker);
  });

  test('a bad row names its file, line and column, and nothing of the file is stored', async () => {
    const cwd = folderWith({ 'visits.csv': 'page,ms\na,1\nb,slow\n' });
    const message = refusalOf(await runCommand(['run', 'app.mjs', '--port', '0', ...load], { cwd }));
    expect(message).toMatch(/visits\.csv.*line 3.*column.*ms/);

    const instance = await spawnInstance('app.mjs', [], { cwd });
    await instance.ready;
    expect(await getJson(`${instance.url}/stores/views?after=now`)).toMatchObject({ rows: [] });
  });
});

describe('stopping', () => {
  test('while the app is still being imported', async () => {
    const cwd = folderWith({
      'app.ts': "console.error('importing'); await new Promise(() => setInterval(() => {}, 99));",
    });
    const instance = await spawnInstance('app.ts', [], { cwd });
    await instance.printed('stderr', /importing/);
    expect(await instance.kill()).toMatchObject({ status: 0, stdout: '' });
  });

  test('while a broker keeps it waiting', async () => {
    const silent = createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1');
    onTestFinished(() => silent.close());
    await once(silent, 'listening');
    const connected = once(silent, 'connection');
    const brokers = `127.0.0.1:${silent.address().port}`;
    const instance = await spawnInstance('app.mjs', ['--brokers', brokers], { cwd: folderWith() });
    await connected;
    expect(await instance.kill()).toMatchObject({ status: 0, stdout: '' });
  });

  test('during a load, which the next start completes without counting twice', async () => {
    // Wide rows, so that few fill several chunks.
    const rows = 4000;
    // The signal comes from the app itself, so that it lands in the middle of the work.
    const app = visitsApp().replace(
      '.groupByKey()',
      `.filter((visit) => visit.ms !== 10 || !process.env.INTERRUPT || process.kill(process.pid, 'SIGTERM')).groupByKey()`,
    );
    const csv = `page,ms,note\n${Array.from({ length: rows }, (_, at) => `p${at % 2},${at},${'x'.repeat(2000)}`).join('\n')}\n`;
    const cwd = folderWith({ 'app.mjs': `${app}setInterval(() => {}, 1000);`, 'visits.csv': csv });
    const interrupted = await spawnInstance('app.mjs', load, { cwd, env: { INTERRUPT: '1' } });
    expect(await interrupted.exited).toMatchObject({ status: 0, stdout: '' });

    const instance = await spawnInstance('app.mjs', load, { cwd });
    await instance.ready;
    expect((await getJson(`${instance.url}/stores/views`)).rows).toMatchObject([
      { key: 'p0', value: rows / 2 },
      { key: 'p1', value: rows / 2 },
    ]);
    expect(await instance.kill()).toMatchObject({ status: 0 });
  });

  test("an uncaught error of the app's closes the instance, and names its line", async () => {
    const cwd = folderWith({
      'app.ts': `${visitsApp()}process.on('SIGUSR2', () => { throw new RangeError('late'); });`,
    });
    const instance = await spawnInstance('app.ts', ['--log-level', 'silent'], { cwd });
    await instance.ready;
    const { status, stderr } = await instance.kill('SIGUSR2');
    expect(status).toBe(1);
    expect(stderr).toMatch(/^stillwell: RangeError: late\n {4}at .*app\.ts:6:\d+\)?\n$/);
  });
});

test('load writes a file once, for a later run to process', async () => {
  const cwd = folderWith({ 'visits.csv': 'page,ms\na,1\na,2\n' });
  const call = ['load', 'app.ts', 'visits=visits.csv#page'];
  expect(await runCommand(call, { cwd })).toMatchObject({
    status: 0,
    stdout: 'visits.csv: loaded 2 rows into visits\n',
  });
  expect(await runCommand(call, { cwd })).toMatchObject({
    status: 0,
    stdout: 'visits.csv: already loaded into visits\n',
  });

  const instance = await spawnInstance('app.ts', load, { cwd });
  await instance.ready;
  expect(await getJson(`${instance.url}/stores/views/a`)).toMatchObject({ value: 2 });
});

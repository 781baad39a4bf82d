import { fileURLToPath } from 'node:url';
import { start as startApp } from 'stillwell';
import { expect, onTestFailed, onTestFinished, vi } from 'vitest';
import { brokers, silenceTimeout, uniqueName } from '../support/kafka.ts';
import { freePort, spawnInstance } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';

/** One of the apps in `apps/`, under an id of its own. */
export function deploy(name, logArgs = ['--brokers', brokers]) {
  const id = uniqueName(name);
  const file = fileURLToPath(new URL(`apps/${name}.mjs`, import.meta.url));

  async function spawn({ stateDir = tempDir(), port, args = [], env = {} } = {}) {
    const all = [...logArgs, '--state-dir', stateDir, ...(port ? ['--port', String(port)] : []), ...args];
    const instance = await spawnInstance(file, all, {
      env: { APP: id, STILLWELL_SILENCE_TIMEOUT: silenceTimeout, ...env },
    });
    onTestFailed(() => console.error(`${instance.url} logged:\n${instance.stderr().slice(-6000)}`));
    const logged = (message) =>
      instance
        .stderr()
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line))
        .filter(({ msg }) => msg.includes(message));
    /** `place` starts another instance at the same address, on the same folder. */
    return { ...instance, logged, place: { stateDir, port: instance.port } };
  }

  async function start(options) {
    const instance = await spawn(options);
    await instance.ready;
    return instance;
  }

  /** An instance within the test's process, which is far cheaper where nothing has to crash. */
  async function startHere({ stateDir = tempDir(), port, ...options } = {}) {
    vi.stubEnv('APP', id);
    const { default: app } = await import(`${file}?${id}`).finally(vi.unstubAllEnvs);
    const lines = [];
    const note = (fields, msg) => lines.push({ ...fields, msg });
    const logger = { debug() {}, info: note, warn: note, error: note };
    onTestFailed(() => console.error('an instance logged:', lines.slice(-30)));
    // Not port 0: an outgoing connection could take that one before a restart.
    port ??= await freePort();
    const handle = await startApp(app, { brokers: logArgs[1], silenceTimeout, stateDir, port, logger, ...options });
    onTestFinished(() => handle.close());
    const logged = (message) => lines.filter(({ msg }) => msg.includes(message));
    return { url: handle.url, close: () => handle.close(), logged, place: { stateDir, port } };
  }

  return {
    id,
    startHere,
    startManyHere: (count) => Promise.all(range(count).map(() => startHere())),
    spawn,
    start,
    startMany: (count, options) => Promise.all(Array.from({ length: count }, () => start(options))),
    /** Writes over HTTP, and gives the position. */
    write: async ({ url }, topic, records) =>
      (await json(`${url}/topics/${id}-${topic}/records`, { records })).position,
  };
}

/** A GET, or with a body a POST. */
export async function request(url, body) {
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(url, body && post);
  return { status: response.status, body: await response.json() };
}

export async function json(url, body) {
  const response = await request(url, body);
  expect(response.status, `${url}: ${JSON.stringify(response.body)}`).toBe(200);
  return response.body;
}

export const partitionsOf = async ({ url }, store) => (await json(`${url}/cluster/stores/${store}`)).partitions;

/** Waits until every instance sees the stores running evenly on just these, and no copy warming. Gives the owners. */
export async function settled(instances, stores = ['by-user', 'by-page']) {
  const urls = instances.map(({ url }) => url).sort();
  const owners = {};
  const look = async () => {
    for (const store of stores) {
      const views = await Promise.all(instances.map((instance) => partitionsOf(instance, store)));
      owners[store] = views[0].map(({ active }) => active);
      const running = owners[store].map((active) => ({ active, state: 'running' }));
      expect(views).toMatchObject(views.map(() => running));
      expect(views.flat().filter(({ warming }) => warming)).toEqual([]);
      const shares = urls.map((url) => owners[store].filter((owner) => owner === url).length);
      expect([...new Set(owners[store])].sort()).toEqual(urls);
      expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(1);
    }
    return true;
  };
  await expect.poll(look, { interval: 200 }).toBe(true);
  return owners;
}

/** A whole store as an object, once it shows all input so far. */
export async function contentsOf({ url }, store) {
  const { rows } = await json(`${url}/stores/${store}?limit=10000&after=now&timeout=60s&consistency=active`);
  return Object.fromEntries(rows.map(({ key, value }) => [key, value]));
}

export const range = (length) => Array.from({ length }, (_, index) => index);

export function tally(keys) {
  const counts = {};
  for (const key of keys) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

// What an Idempotency-Key costs a write of one record. It starts a broker, unless STILLWELL_TEST_BROKERS names one.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { request } from 'undici';
import { freePorts, startCluster } from '../../test/support/kafka-cluster.ts';

const measureMs = 1500;
const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

async function startInstance(app: string, brokers: string | undefined) {
  const [stateDir, port] = [mkdtempSync(join(tmpdir(), 'stillwell-bench-')), await freePorts(1)];
  const args = [path('../../dist/cli/main.js'), 'run', path('writes-app.mjs'), '--port', `${port}`];
  args.push('--state-dir', stateDir, ...(brokers ? ['--brokers', brokers] : []));
  const child = spawn(process.execPath, args, {
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { ...process.env, APP: app },
  });
  const exited = once(child, 'exit').finally(() => rmSync(stateDir, { recursive: true }));
  process.once('exit', () => child.kill('SIGKILL'));
  await Promise.race([once(child.stdout, 'data'), exited]);
  return { url: `http://127.0.0.1:${port}`, stop: () => child.kill('SIGKILL') && exited };
}

/** Each client sends its next write once it has an answer, and to the next instance. */
async function measure(urls: readonly string[], app: string, clients: number, hasKeys: boolean) {
  const times: number[] = [];
  const startedAt = performance.now();
  const send = async (_: unknown, client: number): Promise<void> => {
    for (let turn = client; performance.now() - startedAt < measureMs; turn++) {
      const headers = { 'content-type': 'application/json', ...(hasKeys && { 'idempotency-key': randomUUID() }) };
      const body = JSON.stringify({ records: [{ key: `key-${turn % 1000}`, value: turn }] });
      const sentAt = performance.now();
      const url = `${urls[turn % urls.length]}/topics/${app}-in/records`;
      const answer = await request(url, { method: 'POST', headers, body });
      const text = await answer.body.text();
      if (answer.statusCode !== 200) throw new Error(text);
      times.push(performance.now() - sentAt);
    }
  };
  await Promise.all(Array.from({ length: clients }, send));
  const perSecond = Math.round((times.length * 1000) / (performance.now() - startedAt));
  return {
    count: times.length,
    text: `${perSecond}/s, ${times.sort((a, b) => a - b)[times.length >> 1]?.toFixed(1)} ms`,
  };
}

async function run(count: number, brokers?: string): Promise<object> {
  const app = `writes-${randomUUID()}`;
  const instances = await Promise.all(Array.from({ length: count }, () => startInstance(app, brokers)));
  const urls = instances.map(({ url }) => url);
  try {
    const row: Record<string, string> = {};
    let written = (await measure(urls, app, 128, true)).count;
    for (const clients of [1, 128]) {
      for (const hasKeys of [false, true]) {
        const { count, text } = await measure(urls, app, clients, hasKeys);
        row[`${clients} ${hasKeys ? 'with keys' : 'without'}`] = text;
        written += count;
      }
    }
    const { body } = await request(`${urls[0]}/stores/counts?limit=1000&after=now`);
    const counted = ((await body.json()) as { rows: { value: number }[] }).rows.reduce((sum, it) => sum + it.value, 0);
    if (counted !== written) throw new Error(`${written} writes were answered, and ${counted} counted`);
    return row;
  } finally {
    await Promise.all(instances.map(({ stop }) => stop()));
  }
}

const given = process.env.STILLWELL_TEST_BROKERS;
const kafka = given ? { brokers: given, close() {} } : await startCluster(1);
try {
  const table = {
    embedded: await run(1),
    'Kafka, 1 instance': await run(1, kafka.brokers),
    'Kafka, 3 instances': await run(3, kafka.brokers),
  };
  console.log('Writes of one record, and their median time, by the number of clients:');
  console.table(table);
} finally {
  await kafka.close();
}

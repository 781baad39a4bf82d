import { codec, start, Type, topology } from 'stillwell';
import { expect, onTestFinished } from 'vitest';
import { tempDir } from '../support/temp-dir.ts';

const Order = Type.Object({ customer: Type.String(), cents: Type.Integer(), note: Type.Optional(Type.String()) });
const text = { key: codec.string(), value: codec.string() };

export function shop() {
  const app = topology('shop');
  const orders = app.stream('orders', { key: codec.string(), value: codec.json(Order) });
  orders
    .groupBy((order) => order.customer, { key: codec.string(), name: 'by-customer' })
    .count({ store: 'orders-by-customer' });
  orders.groupByKey().count({ store: 'secret', expose: false });
  app.table('words', { ...text, store: 'words' });
  app.table('people', { key: codec.string(), value: codec.json(Order), store: 'people' });
  app.table('numbers', { key: codec.int32(), value: codec.string(), partitions: 3, store: 'numbers' });
  app.table('longs', { key: codec.int64(), value: codec.int64(), store: 'longs' });
  app.table('theirs', { ...text, writable: false, store: 'theirs' });
  return app;
}

export async function started(app = shop(), options = {}) {
  const handle = await start(app, { stateDir: tempDir(), commitInterval: '10ms', ...options });
  onTestFinished(() => handle.close());
  return handle;
}

/** Starts an app on a free port, and gives a client for it. */
export async function serve(app = shop(), options = {}) {
  const handle = await started(app, { port: 0, ...options });
  return { handle, ...client(handle.url) };
}

export function client(url) {
  async function request(path, init) {
    const response = await fetch(url + path, init);
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, body: text ? JSON.parse(text) : undefined };
  }

  /** Text and bytes are sent as they are. */
  function post(path, data, type = 'application/json') {
    const body = typeof data === 'string' || data instanceof Uint8Array ? data : JSON.stringify(data);
    return request(path, { method: 'POST', headers: { 'content-type': type }, body });
  }

  /** Writes `[key, value]` pairs, and gives the parameter that waits for them. */
  async function write(topic, pairs) {
    const answer = await post(`/topics/${topic}/records`, { records: pairs.map(([key, value]) => ({ key, value })) });
    expect(answer.body).toEqual({ count: pairs.length, position: expect.any(String) });
    return `after=${answer.body.position}`;
  }

  async function keys(path) {
    const { body } = await request(path);
    expect(body).toHaveProperty('rows');
    return body.rows.map((row) => row.key);
  }
  return { url, request, get: request, post, write, keys };
}

export function expectProblem(answer, status, code, detail) {
  expect(answer.body).toMatchObject({ status, code, title: expect.any(String), detail: expect.stringMatching(detail) });
  expect(answer.status).toBe(status);
  expect(answer.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  expect(answer.headers.get('retry-after')).toBe(status === 503 ? '1' : null);
}

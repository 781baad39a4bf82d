import { describe, expect, test } from 'vitest';
import { client, expectProblem, serve } from './shop.ts';
import { run, sites } from './sites.ts';

const posting = (key, body, type = 'application/json') => ({
  method: 'POST',
  headers: { 'content-type': type, 'idempotency-key': key },
  body: typeof body === 'string' ? body : JSON.stringify(body),
});

describe.each(sites)('on $name', (site) => {
  test('a key counts once on every route and instance, and outlives the instance that took it', async () => {
    const { handles, input } = await run(site, (app, topic, options) => {
      app.stream(topic, options).groupByKey().count({ store: 'counts' });
      app.stream(`${topic}-too`, options).to(`${topic}-out`);
    });
    const clients = handles.map(({ url }) => client(url));
    const records = [...'abcdef'].map((key) => ({ key, value: 'v' }));
    const send = ({ request }) => request(`/topics/${input}/records`, posting('one', { records }));
    const answers = await Promise.all([...clients, ...clients].map(send));
    const first = { count: 6, position: answers[0].body.position };
    expect(answers.map(({ body }) => body)).toEqual(answers.map(() => first));

    if (handles.length > 1) await handles[0].close();
    const [last, handle] = [clients.at(-1), handles.at(-1)];
    expect((await send(last)).body).toEqual(first);
    expect(await handle.produce(input, records, { idempotencyKey: 'one' })).toEqual(first);
    const elsewhere = await last.request(`/topics/${input}-too/records`, posting('one', { records }));
    expectProblem(elsewhere, 422, 'IDEMPOTENCY_KEY_REUSED', /"one" was used for other records or another topic/);
    expect(await handle.store('counts').getMany([...'abcdef'], { after: first.position, timeout: '60s' })).toEqual(
      records.map(() => 1),
    );
    expect(await handle.store('counts').get('a', { after: 'now', timeout: '60s' })).toBe(1);
  });
});

test('rows and long bodies take a key too, and a bad key is refused', async () => {
  const { request, get } = await serve();
  const rows = (key, text) => request('/topics/orders/rows', posting(key, `customer,cents\n${text}`, 'text/csv'));
  const records = Array.from({ length: 300 }, () => ({ value: { customer: 'bob', cents: 1, note: 'n'.repeat(999) } }));
  for (const send of [
    () => rows('r', 'ann,1\nann,2'),
    () => request('/topics/orders/records', posting('l', { records })),
  ])
    expect((await send()).body).toEqual({ count: expect.any(Number), position: (await send()).body.position });
  expectProblem(await rows('r', 'ann,1'), 422, 'IDEMPOTENCY_KEY_REUSED', /give each write a key of its own/);
  for (const key of ['', 'a, b', 'k'.repeat(256)])
    expectProblem(await rows(key, 'ann,1'), 400, 'BAD_REQUEST', /^the idempotency key must be/);
  expect((await get('/stores/orders-by-customer?after=now')).body.rows).toMatchObject([{ value: 2 }, { value: 300 }]);

  const { paths } = (await get('/openapi.json')).body;
  for (const { post } of [paths['/topics/orders/rows'], paths['/topics/orders/records']]) {
    expect(post.parameters).toContainEqual(expect.objectContaining({ in: 'header', name: 'Idempotency-Key' }));
    expect(post.responses).toHaveProperty('422');
  }
});

import { once } from 'node:events';
import { get as httpGet } from 'node:http';
import { connect } from 'node:net';
import { text as textOf } from 'node:stream/consumers';
import { windows } from 'stillwell';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { prefersToJson } from '../../src/api/accept.ts';
import { Instance } from '../../src/app/instance.ts';
import { StillwellError } from '../../src/model/errors.ts';
import { expectProblem, serve } from './shop.ts';
import { run, sites } from './sites.ts';

const headers = { accept: 'application/x-ndjson' };
const rowsIn = (text) => text.split(/(?<=\n)/).flatMap((line) => (line ? [JSON.parse(line)] : []));
const streamed = async (url) => rowsIn(await (await fetch(url, { headers })).text());
const keysUpTo = (length) => Array.from({ length }, (_, at) => `k${String(at).padStart(5, '0')}`);

/** Passes each page that is read through `around(page, number)`. */
function watchPages(around = (page) => page) {
  const { scan } = Instance.prototype;
  const spy = vi.spyOn(Instance.prototype, 'scan').mockImplementation(async function (...args) {
    const number = spy.mock.calls.length;
    return around(await scan.apply(this, args), number);
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.length;
}

async function serveWords(count, value = 'v') {
  const site = await serve();
  const { position } = await site.handle.produce(
    'words',
    keysUpTo(count).map((key) => ({ key, value })),
  );
  await site.get(`/stores/words?limit=1&after=${position}`);
  return site;
}

describe.each(sites)('on $name', (site) => {
  test('a stream has the rows of all the pages of its scan', async () => {
    const { handles, input, pages, get } = await run(site, (app, topic, options) => {
      const table = app.table(topic, { ...options, store: 'words' });
      table
        .toStream()
        .groupByKey()
        .windowedBy(windows.tumbling({ size: 10, grace: 1000 }))
        .count({ store: 'counts', retention: '1d' });
    });
    const keys = keysUpTo(400);
    await handles[0].produce(
      input,
      keys.map((key, at) => ({ key, value: `line\n${at}`, timestamp: at % 30 })),
    );
    const stores = `${handles.at(-1).url}/stores`;
    expect((await streamed(`${stores}/words?after=now&timeout=60s`)).map(({ key }) => key)).toEqual(keys);
    for (const path of ['words?from=k00100&to=k00300&reverse', 'words?prefix=none', 'counts?since=10&until=20'])
      expect(await streamed(`${stores}/${path}`)).toEqual((await pages(`/stores/${path}&limit=999`, 'rows')).flat());
    const { next } = (await get('/stores/words?limit=7')).body;
    expect((await streamed(`${stores}/words?limit=150&cursor=${next}`)).map(({ key }) => key)).toEqual(
      keys.slice(7, 157),
    );
  });
});

test.each([
  ['application/x-ndjson', true],
  ['Application/X-NDJSON; charset=utf-8, */*', true],
  ['application/json;q=0.5, application/x-ndjson', true],
  ['application/json, application/x-ndjson', false],
  ['application/x-ndjson;q=0.5, */*', false],
  ['application/x-ndjson; q=0', false],
  ['*/*', false],
  [undefined, false],
])('Accept: %s', (accept, isStreamed) => {
  expect(prefersToJson(accept, 'application/x-ndjson')).toBe(isStreamed);
});

test('a failure is a problem at the start, and later a last line and a broken connection', async () => {
  const { url, get } = await serveWords(300);
  expectProblem(await get('/stores/words?cursor=x', { headers }), 400, 'BAD_REQUEST', /^cursor/);
  watchPages((page, number) => {
    if (number > 1) throw new StillwellError('UNAVAILABLE', 'a partition has no owner');
    return { ...page, stale: true };
  });
  const [response] = await once(httpGet(`${url}/stores/words`, { headers }), 'response');
  let text = '';
  const reading = async () => {
    for await (const chunk of response) text += chunk;
  };
  await expect(reading()).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(rowsIn(text)).toMatchObject([
    ...keysUpTo(100).map((key) => ({ key, stale: true })),
    { status: 503, code: 'UNAVAILABLE' },
  ]);

  const socket = connect(new URL(url).port, '127.0.0.1');
  socket.write(`GET /stores/words HTTP/1.0\r\nAccept: ${headers.accept}\r\n\r\n`);
  expect(await textOf(socket)).toMatch(/^HTTP\/1.1 400.*use HTTP\/1.1/s);
});

test('pages are read only as fast as the client takes them, and not at all for HEAD or once it has gone', async () => {
  const { url, get } = await serveWords(4000, 'v'.repeat(10_000));
  let rowsRead = 0;
  const pagesRead = watchPages((page) => {
    rowsRead += page.rows.length;
    return page;
  });
  // Each request takes more than a turn of the event loop, in which a stream that could go on would.
  const standstill = async () => {
    for (let before = -1; before < pagesRead(); ) {
      before = pagesRead();
      for (let turn = 0; turn < 10; turn++) await get('/healthz');
    }
  };
  const head = await get('/stores/words', { method: 'HEAD', headers });
  await standstill();
  expect([head.status, head.headers.get('content-type'), pagesRead()]).toEqual([200, headers.accept, 1]);

  const [response] = await once(httpGet(`${url}/stores/words`, { headers }), 'response');
  await standstill();
  response.destroy();
  await standstill();
  // The sockets' buffers hold some megabytes of the forty.
  expect(rowsRead).toBeLessThan(2000);
});

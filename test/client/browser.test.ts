import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser, testInBrowser } from '../support/browser.ts';
import { root } from '../support/process.ts';
import { awkwardKeys, sharedZoo } from './zoo.ts';

const pages = createServer(async ({ url }, response) => {
  const script = /^\/dist\/(chunks\/)?[\w-]+\.js$/.test(url) && (await readFile(root + url.slice(1)));
  response.writeHead(200, { 'content-type': script ? 'text/javascript' : 'text/html' }).end(script || '');
});
const origin = () => `http://127.0.0.1:${pages.address().port}`;
beforeAll(() => once(pages.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => pages.close().closeAllConnections());

const token = 'a-secret-that-is-long-enough';
const zoo = sharedZoo(() => ({ token, cors: origin() }));

// As text, since the test runner would rewrite the `import`.
const visit = `async ({ urls, token, keys }) => {
  const { createClient } = await import('/dist/client.js');
  const client = createClient({ urls, token, readOwnWrites: true, routeToOwners: true });
  const big = 9007199254740993n;
  const scores = client.store('scores');
  await client.produce('scores', keys.map((key) => ({ key, value: big })));
  await client.produce('bytes', [{ key: Uint8Array.of(255), value: Uint8Array.of(0, 1) }]);
  const seen = { gets: await Promise.all([...keys, 'nobody'].map((key) => scores.get(key))), scanned: 0 };
  seen.lookups = await Promise.all(keys.map(async (key) => (await scores.lookup(key)).key));
  const bytes = await client.store('bytes').get(Uint8Array.of(255));
  seen.bytes = [bytes.constructor.name, ...bytes];
  for await (const _ of scores.scan({ index: 'score', eq: big })) seen.scanned++;

  let lastEventId;
  for await (const { type, id } of scores.watch({ key: '서울' })) if (type === 'ready' && (lastEventId = id)) break;
  await client.produce('scores', [{ key: '서울', value: null }]);
  for await (const { type, key } of scores.watch({ key: '서울', lastEventId })) if ((seen.change = [type, key])) break;
  seen.refusal = await createClient({ urls }).store('scores').get('a').catch((error) => error.code);
  return seen;
}`;

testInBrowser('a page of another origin writes, reads and watches, past an instance that hangs up', async () => {
  const broken = createServer((request) => request.destroy());
  await once(broken.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => broken.close().closeAllConnections());
  const page = await (await launchBrowser()).newPage();
  await page.goto(origin());
  const given = { urls: [`http://127.0.0.1:${broken.address().port}`, zoo.url], token, keys: awkwardKeys };
  expect(await page.evaluate(`(${visit})(${JSON.stringify(given)})`)).toEqual({
    gets: [...awkwardKeys.map(() => 9007199254740993n), undefined],
    lookups: awkwardKeys,
    bytes: ['Uint8Array', 0, 1],
    scanned: awkwardKeys.length,
    change: ['delete', '서울'],
    refusal: 'UNAUTHORIZED',
  });
});

import { Agent } from 'node:http';
import fc from 'fast-check';
import { codec, topology, windows } from 'stillwell';
import { expect, onTestFinished, test } from 'vitest';
import { formatCursor } from '../../src/query/cursor.ts';
import { call } from './raw-client.ts';
import { started } from './shop.ts';

const keys = ['', 'a', 'a\0', 'aa', 'b', 'é'];

async function serve() {
  const app = topology('app', { key: codec.string(), value: codec.string() });
  app.table('words', { partitions: 2, store: 'words', history: '1d' });
  const grouped = app.stream('events', { partitions: 2 }).groupByKey();
  grouped.windowedBy(windows.tumbling({ size: 10, grace: '1d' })).count({ store: 'bursts', retention: '2d' });
  const handle = await started(app, { port: 0 });
  const records = [10, 20, 30].flatMap((timestamp) => keys.map((key) => ({ key, value: key + timestamp, timestamp })));
  const { position } = await handle.produce('words', records);
  await handle.produce('events', records);
  const agent = new Agent({ keepAlive: true });
  onTestFinished(() => agent.destroy());
  const get = (path) => call(`${handle.url}/stores/${path}`, { agent });
  for (const store of ['words', 'bursts']) await get(`${store}?after=now`);
  return { get, position };
}

const bytes = fc.string({ unit: fc.constantFrom(...'\0\x01\x02\n\x14ab\x7f\xff'), maxLength: 20 });
const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'Aa0-_=:. %'), fc.string({ unit: 'binary', maxLength: 1 })),
});

/** One of the texts, with a stretch of it replaced. */
const altered = (texts, insert) =>
  fc
    .tuple(fc.constantFrom(...texts), fc.nat(40), fc.nat(3), fc.oneof(fc.constant(''), insert))
    .map(([text, at, cut, added]) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + added + text.slice(start + cut);
    });

test('any cursor gives the rest of its own list, or a 400', async () => {
  const { get } = await serve();
  for (const reverse of [false, true]) {
    for (const [path, field, scope] of [
      ['words?', 'rows', `words ${reverse}`],
      ['bursts?', 'rows', `bursts ${reverse}`],
      ['bursts/a?', 'windows', `bursts ${reverse} a`],
      ['words/a?versions&', 'versions', `words ${reverse} a`],
    ]) {
      const read = `${path}reverse=${reverse}`;
      const whole = (await get(read)).body[field];
      const issued = await Promise.all([1, 2].map(async (limit) => (await get(`${read}&limit=${limit}`)).body.next));
      const contents = issued.map((cursor) => Buffer.from(cursor, 'base64url').toString('latin1', 4));
      expect(contents.map((content) => formatCursor(scope, content))).toEqual(issued);

      // The checksum is no secret, so a cursor that passes it may hold anything.
      const long = fc.integer({ min: 3995, max: 4030 }).map((length) => 'a'.repeat(length));
      const forged = fc.oneof(bytes, long, altered(contents, bytes)).map((content) => formatCursor(scope, content));
      const garbled = fc.oneof(anyText, altered(issued, anyText)).filter((cursor) => !issued.includes(cursor));
      const ask = (cursor) => get(`${read}&cursor=${encodeURIComponent(cursor)}`);
      const isRefused = async (cursor) => {
        expect((await ask(cursor)).body.code).toBe('BAD_REQUEST');
      };
      await fc.assert(fc.asyncProperty(garbled, isRefused), { seed: 5, numRuns: 20 });
      const isRight = async (cursor) => {
        const { status, body } = await ask(cursor);
        if (status === 200) expect(body[field]).toEqual(whole.slice(whole.length - body[field].length));
        else expect(body.code).toBe('BAD_REQUEST');
      };
      await fc.assert(fc.asyncProperty(forged, isRight), { seed: 5, numRuns: 60 });
    }
  }
});

test('any position is met, is still awaited, or is a 400', async () => {
  const { get, position } = await serve();
  const content = Buffer.from(position, 'base64url').toString();
  const [origin, ...places] = content.split(' ');
  const ends = Object.fromEntries(places.map((place) => place.split(':').slice(1).map(Number)));
  const wrap = (text) => Buffer.from(text).toString('base64url');
  const ask = (after, timeout = 0) => get(`words/a?timeout=${timeout}&after=${encodeURIComponent(after)}`);

  const place = fc.tuple(
    fc.constantFrom('words', 'words', 'words', 'events', 'other', '__proto__', ''),
    fc.constantFrom(0, 1, 0, 1, 2, -1, 0.5, 1e9),
    fc.oneof(fc.nat(12), fc.constantFrom(-1, 1e15 - 1, 1e15, 1e21, 'x')),
  );
  const isJudged = async ([topic, partition, offset], isToken) => {
    const text = `${topic}:${partition}:${offset}`;
    const isValid = /^(words|events):[01]:\d{1,15}$/.test(text);
    // A token names the next offset, and a record's place its own.
    const isAhead = topic === 'words' && offset + (isToken ? 0 : 1) > (ends[partition] ?? 0);
    const { status } = await ask(isToken ? wrap(`${origin} ${text}`) : text, isAhead ? 0 : 60_000);
    expect(status).toBe(isValid ? (isAhead ? 503 : 200) : 400);
  };
  await fc.assert(fc.asyncProperty(place, fc.boolean(), isJudged), { seed: 5, numRuns: 100 });

  const garbled = fc.oneof(anyText, altered([position, 'words:0:1'], anyText), altered([content], anyText).map(wrap));
  const isHarmless = async (after) => {
    const { body } = await ask(after);
    expect(['a30', 'BAD_REQUEST', 'UNAVAILABLE']).toContain(body.value ?? body.code);
  };
  await fc.assert(fc.asyncProperty(garbled, isHarmless), { seed: 5, numRuns: 150 });
});

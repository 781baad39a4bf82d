import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkFile } from '../../src/ingest/check-file.ts';
import { parseFileLoad } from '../../src/ingest/file-load.ts';
import { loadFile } from '../../src/ingest/load-file.ts';
import { StillwellError } from '../../src/model/errors.ts';
import { parsePosition } from '../../src/model/position.ts';
import { logs, openEmbedded } from '../support/logs.ts';
import { tempDir } from '../support/temp-dir.ts';
import { appOn, planWith, withCommits } from './fixture.ts';

// About 7 MB, so several chunks.
const rows = 3500;
const content = Array.from(
  { length: rows },
  (_, cents) => `${JSON.stringify({ id: `k${cents}`, cents, pad: 'x'.repeat(2000) })}\n`,
).join('');

function saved(text, name = 'orders.ndjson') {
  const file = join(tempDir(), name);
  writeFileSync(file, text);
  return file;
}

const check = ({ plan, topic }, text = content) => checkFile(plan, { topic, file: saved(text), keyField: 'id' });

async function expectEachRowOnce(app, ...results) {
  const stored = await app.stored();
  expect(stored.map(({ value }) => JSON.parse(value).cents).sort((a, b) => a - b)).toEqual([...Array(rows).keys()]);
  for (const result of results) {
    const ends = new Map(parsePosition(app.log.id, result.position).map((it) => [it.partition, it.offset]));
    expect(stored.every(({ partition, offset }) => offset < ends.get(partition))).toBe(true);
    expect(result.rows).toBe(rows);
  }
}

describe.each(logs)('on the $name log', ({ open }) => {
  test('three loaders at once, and a later one under another name, load the content once', async () => {
    const app = await appOn(await open());
    const checked = await check(app);
    const results = await Promise.all([1, 2, 3].map(() => loadFile(checked, app)));
    results.push(await loadFile(await check(app), app));
    expect(results.filter(({ alreadyLoaded }) => !alreadyLoaded)).toHaveLength(1);
    await expectEachRowOnce(app, ...results);
  });

  test.each(['first', 'last'])('a load that stops after its %s chunk goes on from there', async (chunk) => {
    const app = await appOn(await open());
    const checked = await check(app);
    const onProgress = (done) => {
      if (chunk === 'first' || done === rows) throw new Error('crash');
    };
    await expect(loadFile(checked, { ...app, onProgress })).rejects.toThrow('crash');
    expect((await app.stored()).length === rows).toBe(chunk === 'last');
    await expectEachRowOnce(app, await loadFile(checked, app));
  });

  test('a fenced loader takes over when the one that fenced it stops', async () => {
    const app = await appOn(await open());
    const checked = await check(app);
    const stop = new AbortController();
    const rival = () =>
      loadFile(checked, { ...app, signal: stop.signal, onProgress: () => stop.abort(new Error('stop')) });
    const log = withCommits(app.log, async (commit, _, number) => {
      if (number === 2) await expect(rival()).rejects.toThrow('stop');
      return commit();
    });
    const result = await loadFile(checked, { ...app, log, patienceMs: 50 });
    expect([stop.signal.aborted, result.alreadyLoaded]).toEqual([true, false]);
    await expectEachRowOnce(app, result);
  });

  test.each([true, false])('a chunk in doubt is stored once (committed: %s)', async (committed) => {
    const app = await appOn(await open());
    const log = withCommits(app.log, async (commit, _, number) => {
      if (number !== 2) return commit();
      if (committed) await commit();
      throw new StillwellError('COMMIT_IN_DOUBT', 'no answer');
    });
    await expectEachRowOnce(app, await loadFile(await check(app), { ...app, log }));
  });
});

test('other content, another key field or a topic made anew is another load', async () => {
  const app = await appOn(await openEmbedded());
  const checked = await check(app, '{"id":"a","cents":1}');
  const remade = new Map(app.topics).set(app.topic, { ...app.topics.get(app.topic), id: 'new' });
  await loadFile(checked, app);
  await loadFile(await check(app, '{"id":"a","cents":2}'), app);
  await loadFile({ ...checked, keyField: undefined }, app);
  await loadFile(checked, { ...app, topics: remade });
  expect(await app.stored()).toHaveLength(4);
});

test.each([
  ['edited', content.replace('"cents":3499', '"cents":9999')],
  ['cut short', content.slice(0, 2 ** 22)],
  ['added to', `${content}{"id":"z","cents":-1}`],
])('a file %s after its check is noticed before a changed row is stored', async (_, changed) => {
  const app = await appOn(await openEmbedded());
  const checked = await check(app);
  writeFileSync(checked.file, changed);
  await expect(loadFile(checked, app)).rejects.toThrow('changed after it was checked');
  writeFileSync(checked.file, content);
  await expectEachRowOnce(app, await loadFile(checked, app));
});

test("a row over the topic's own limit is refused before any is stored", async () => {
  const app = await appOn(await openEmbedded());
  const checked = await check(app, `${content}{"id":"z","cents":1,"pad":"${'x'.repeat(20_000)}"}`);
  const topics = new Map(app.topics).set(app.topic, { ...app.topics.get(app.topic), batchBytesMax: 10_000 });
  await expect(loadFile(checked, { ...app, topics })).rejects.toThrow('line 3501, column 1: the row is too large');
  expect(await app.stored()).toEqual([]);
});

test('a check counts rows, reports progress and can be stopped', async () => {
  const load = { topic: 'orders', file: saved(content, 'ORDERS.JSON') };
  const progress = [];
  const checked = await checkFile(planWith(), load, { onProgress: (...step) => progress.push(step) });
  expect([checked.rows, progress.at(-1)]).toEqual([rows, [content.length, content.length]]);
  await expect(checkFile(planWith(), load, { signal: AbortSignal.abort(new Error('stop')) })).rejects.toThrow('stop');
});

test('a check says what is wrong with the file as a whole', async () => {
  const attempt = (file, options) => checkFile(planWith(options), { topic: 'orders', file });
  await expect(attempt(join(tempDir(), 'none.csv'))).rejects.toThrow(/cannot read .*none\.csv/);
  await expect(attempt(saved('', 'a.xlsx'))).rejects.toThrow('must end in one of .csv');
  await expect(attempt(saved('', 'a.csv'), { kind: 'table' })).rejects.toThrow('a.csv#FIELD');
});

test.each([
  ['t=a.csv', { file: 'a.csv' }],
  ['t=a=b.csv#id', { file: 'a=b.csv', keyField: 'id' }],
  ['t=C#/no#1.json#a.b#', { file: 'C#/no#1.json', keyField: 'a.b#' }],
])('%s names a load', (text, load) => {
  expect(parseFileLoad(text)).toEqual({ topic: 't', ...load });
});

test.each(['a.csv', '=a.csv', 't=', 't=a.csv#'])('%s names no load', (text) => {
  expect(() => parseFileLoad(text)).toThrow('TOPIC=FILE');
});

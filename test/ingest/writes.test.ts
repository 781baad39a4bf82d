import { describe, expect, test } from 'vitest';
import { CommitRefusedError } from '../../src/log/log.ts';
import { codec } from '../../src/model/codecs/index.ts';
import { StillwellError } from '../../src/model/errors.ts';
import { partitionFor } from '../../src/model/partitioner.ts';
import { parsePosition } from '../../src/model/position.ts';
import { logs, openEmbedded } from '../support/logs.ts';
import { appOn, withCommits } from './fixture.ts';

const order = (id, cents = 1) => ({ key: id, value: { id, cents } });
const keysIn = async (app) => (await app.stored()).map(({ key }) => key).sort();

describe.each(logs)('on the $name log', ({ open }) => {
  test("a record lands on its key's partition, below the position", async () => {
    const { log, topic, stored, writesOn } = await appOn(await open());
    const timestamp = Date.now() - 5;
    const written = await writesOn().produce(topic, [{ ...order('a'), timestamp, headers: { by: 'me', none: null } }]);
    const partition = partitionFor('a', 3);
    const headers = [
      ['by', 'me'],
      ['none', null],
    ];
    expect(await stored()).toEqual([
      { partition, offset: 0, key: 'a', value: '{"id":"a","cents":1}', timestamp, headers },
    ]);
    expect([written.count, parsePosition(log.id, written.position)]).toEqual([1, [{ topic, partition, offset: 1 }]]);
  });

  test('concurrent writes share a transaction and keep their order, beside one that is refused', async () => {
    const { log, topic, stored, writesOn } = await appOn(await open());
    let commits = 0;
    const writes = writesOn(withCommits(log, (commit) => commit(commits++)));
    const all = Array.from({ length: 50 }, (_, cents) => writes.produce(topic, [order('a', cents)]));
    await expect(writes.produce(topic, [order('b'), order('c', 'x')])).rejects.toThrow('records[1].value.cents');
    await Promise.all(all);
    expect((await stored()).map(({ value }) => JSON.parse(value).cents)).toEqual([...all.keys()]);
    expect(commits).toBe(1);
  });

  test('a fenced writer claims again', async () => {
    const app = await appOn(await open());
    const [first, second] = [app.writesOn(), app.writesOn()];
    await first.produce(app.topic, [order('a')]);
    await second.produce(app.topic, [order('b')]);
    await first.produce(app.topic, [order('c')]);
    expect(await keysIn(app)).toEqual(['a', 'b', 'c']);
  });
});

test.each([
  [{ key: 'a', value: { id: 'a', cents: 1.5 } }, 'BAD_REQUEST', 'records[1].value.cents must be integer'],
  [{ ...order('a'), key: 5 }, 'BAD_REQUEST', 'records[1].key must be string'],
  [{ key: 'a' }, 'BAD_REQUEST', 'records[1].value is missing'],
  [{ key: 'a', value: null }, 'BAD_REQUEST', 'records[1].value is null'],
  [null, 'BAD_REQUEST', 'records[1] must be an object'],
  [{ ...order('a'), timestamp: -1 }, 'BAD_REQUEST', 'records[1].timestamp must be whole'],
  [{ ...order('a'), partition: 3 }, 'BAD_REQUEST', 'records[1].partition must be an integer from 0 to 2'],
  [{ ...order('a'), headers: { n: 1 } }, 'BAD_REQUEST', 'records[1].headers.n must be'],
  [order('a', -1), 'BAD_REQUEST', "records[1].value gets no valid time from the source's timestamp callback"],
  [order('é'.repeat(2001)), 'KEY_TOO_LONG', 'records[1].key takes 4002 bytes'],
  [{ value: { id: 'x'.repeat(2 ** 24), cents: 1 } }, 'RECORD_TOO_LARGE', 'records[1] is too large'],
])('a bad record is named, and nothing is stored (%#)', async (record, code, message) => {
  const app = await appOn(await openEmbedded(), { timestamp: ({ cents }) => cents });
  for (const method of ['produce', 'produceJson']) {
    const writing = app.writesOn()[method](app.topic, [order('ok'), record]);
    await expect(writing).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
  }
  expect(await app.stored()).toEqual([]);
});

test('a table needs keys, and takes tombstones and keys in their JSON form', async () => {
  const app = await appOn(await openEmbedded(), { kind: 'table', key: codec.int64(), timestamp: ({ cents }) => cents });
  const writes = app.writesOn();
  await writes.produceJson(app.topic, [{ key: '97', value: null }]);
  await expect(writes.produce(app.topic, [{ value: null }])).rejects.toThrow('records[0].key is missing');
  await expect(writes.produceRows(app.topic, Buffer.from(''), { format: 'csv' })).rejects.toThrow('?key=FIELD');
  await expect(writes.produce('other', [])).rejects.toMatchObject({ code: 'TOPIC_NOT_FOUND' });
  expect(await app.stored()).toMatchObject([{ key: '\0\0\0\0\0\0\0a', value: null }]);
});

test('records without keys spread over the partitions, even one to a write', async () => {
  const app = await appOn(await openEmbedded());
  const writes = app.writesOn();
  for (const id of 'abc') await writes.produce(app.topic, [{ value: { id, cents: 1 } }]);
  expect((await app.stored()).map(({ partition }) => partition)).toEqual([0, 1, 2]);
});

test('a body of rows is stored whole or not at all', async () => {
  const app = await appOn(await openEmbedded());
  const send = (text) => app.writesOn().produceRows(app.topic, Buffer.from(text), { format: 'csv', keyField: 'id' });
  await expect(send(`id,cents\n${'x,1\n'.repeat(30_000)}y,z`)).rejects.toThrow('the body, line 30002, column cents');
  expect(await send('id,cents\na,1\nb,2')).toMatchObject({ count: 2 });
  expect(await keysIn(app)).toEqual(['a', 'b']);
});

test('a write in doubt is reported and not repeated, and its writer is replaced at once', async () => {
  const app = await appOn(await openEmbedded());
  const witness = {};
  const writes = app.writesOn(
    withCommits(app.log, async (commit) => {
      await commit();
      witness.writer = await app.log.claim(`${app.plan.appId}-writes`);
      throw new StillwellError('BROKER_UNREACHABLE', 'no answer');
    }),
  );
  await expect(writes.produce(app.topic, [order('a')])).rejects.toMatchObject({ code: 'COMMIT_IN_DOUBT' });
  await writes.close();
  await expect(witness.writer.commit({ writes: [] })).rejects.toMatchObject({ code: 'FENCED' });
  expect(await keysIn(app)).toEqual(['a']);
});

test('a write that keeps aborting is given up', async () => {
  const app = await appOn(await openEmbedded());
  const writes = app.writesOn(withCommits(app.log, () => Promise.reject(new StillwellError('COMMIT_ABORTED', 'no'))));
  await expect(writes.produce(app.topic, [order('a')])).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  await writes.close();
});

test("the log's refusal of one write spares the others in its transaction", async () => {
  const app = await appOn(await openEmbedded());
  const holdsPoison = ({ writes }) => writes.some(({ batches }) => Buffer.concat(batches).includes('poison'));
  const writes = app.writesOn(
    withCommits(app.log, (commit, it) =>
      holdsPoison(it) ? Promise.reject(new CommitRefusedError(app.topic, 'no')) : commit(),
    ),
  );
  const outcomes = await Promise.allSettled(['a', 'poison', 'b'].map((id) => writes.produce(app.topic, [order(id)])));
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual([undefined, 'COMMIT_REFUSED', undefined]);
  expect(await keysIn(app)).toEqual(['a', 'b']);
});

test('a full queue turns writes away, and closing answers those that it took', async () => {
  const app = await appOn(await openEmbedded(), { value: codec.bytes() });
  const writes = app.writesOn();
  const send = () => writes.produce(app.topic, [{ value: new Uint8Array(15 * 2 ** 20) }]);
  const taken = Promise.all(Array.from({ length: 5 }, send));
  await expect(send()).rejects.toMatchObject({ code: 'OVERLOADED' });
  await writes.close();
  expect(await app.stored()).toHaveLength((await taken).length);
  await expect(send()).rejects.toMatchObject({ code: 'CLOSED' });
});

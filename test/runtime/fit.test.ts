import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { open } from 'lmdb';
import { codec, start, Type, topology } from 'stillwell';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkedText } from '../../src/disk/checksum.ts';
import { openTransaction, stockAdmin } from '../cluster/stock-client.ts';
import { appSite, logKinds, now } from '../support/app.ts';
import { brokers, describeKafka, silenceTimeout } from '../support/kafka.ts';
import { tempDir } from '../support/temp-dir.ts';
import { filesOf, mishaps } from './mishaps.ts';

const Row = Type.Object({ n: Type.Integer() });

/** With `isNext`, it has a new store and a new sink, whose topics show whether a start has created anything. */
function appOf(site, { isNext = false, value = codec.json(Row), partitions = 1, id = site.id, store = 'counts' } = {}) {
  const app = topology(id, { key: codec.string(), value });
  const rows = app.table(site.topic('in'), { partitions, store: 'rows' }).toStream();
  rows.repartition({ name: 'moved' }).groupByKey().count({ store });
  if (isNext) rows.groupByKey().count({ store: 'added' }).toStream().to(site.topic('out'));
  return app;
}

async function count(site, app = appOf(site), options = {}) {
  const handle = await site.start(app, options);
  await handle.produce(site.topic('in'), [{ key: 'a', value: { n: 1 } }]);
  const counted = await handle.store('counts').get('a', now);
  await handle.close();
  return counted;
}

async function expectRefusal(site, message, changes = {}, options = {}) {
  const manifest = () => site.read(`${site.id}-manifest`);
  const [stored, files] = [await manifest(), filesOf(options.stateDir ?? site.stateDir)];
  await expect(site.start(appOf(site, { isNext: true, ...changes }), options)).rejects.toMatchObject({
    code: 'STATE_MISMATCH',
    message: expect.stringMatching(message),
  });
  expect(filesOf(options.stateDir ?? site.stateDir)).toEqual(files);
  expect(await manifest()).toEqual(stored);
  const created = await site.partitionCounts([`${changes.id ?? site.id}-added-changelog`, site.topic('out')]);
  expect(created).toEqual([undefined, undefined]);
}

describe.each(logKinds)('a start on the %s log', (kind) => {
  test('is refused for another codec, count or format, and changes nothing; a new store or field goes on', async () => {
    const site = appSite(kind);
    await count(site);
    await expectRefusal(site, /store rows has another value.*give it a new name/, { value: codec.string() });
    await expectRefusal(site, /has 1 partitions, and the app now asks for 2; go back/, { partitions: 2 });
    const value = codec.json(Type.Object({ ...Row.properties, more: Type.Optional(Type.String()) }));
    const [{ value: written }] = await site.read(`${site.id}-manifest`);
    await site.write(`${site.id}-manifest`, [{ key: 'manifest', value: '{"format":2}' }]);
    await expectRefusal(site, /format 2, .* run the version that wrote them/);
    await site.write(`${site.id}-manifest`, [{ key: 'manifest', value: written }]);

    expect(await count(site, appOf(site, { isNext: true, value }))).toBe(2);
    expect(await count(site)).toBe(3);
    expect(await site.read(`${site.id}-manifest`)).toHaveLength(4);
  });

  test('is refused once a topic was made again, also with no stores, until that loss is accepted', async () => {
    const site = appSite(kind);
    const { recreate } = await mishaps(site, kind);
    expect([await count(site), await count(site)]).toEqual([1, 2]);
    const inputs = [site.topic('in'), `${site.id}-moved-repartition`];
    await recreate(inputs[0], 'compacted');
    await recreate(inputs[1], 'purged');
    await expectRefusal(site, `topic ${inputs[0]} was deleted and made again; .* --accept-loss ${inputs.join(',')} `);
    // The new topics are shorter than the old offsets, and are read from their start, once.
    expect([await count(site, appOf(site), { acceptLoss: inputs }), await count(site)]).toEqual([3, 4]);

    const changelog = `${site.id}-counts-changelog`;
    await recreate(changelog, 'compacted');
    await expectRefusal(site, `topic ${changelog} was deleted and made again`);
    expect(await count(site, appOf(site), { acceptLoss: [changelog] })).toBe(1);

    rmSync(join(site.stateDir, 'stores'), { recursive: true });
    for (const name of ['checkpoints', 'rows-changelog']) await recreate(`${site.id}-${name}`, 'compacted');
    await expectRefusal(site, /rows-changelog was deleted.*checkpoints was deleted and made again, so input would be/);
  });
});

test("is refused where another app's changelog has the same name, or the manifest was lost", async () => {
  const site = appSite();
  const first = await site.start(appOf(site, { store: 'b-counts' }));
  await first.produce(site.topic('in'), [{ key: 'a', value: { n: 1 } }]);
  await first.store('b-counts').get('a', now);
  await first.close();
  await expectRefusal(site, /b-counts-changelog has records .* another app's/, { id: `${site.id}-b` });

  await count(site);
  await (await mishaps(site, 'embedded')).recreate(`${site.id}-manifest`);
  await expectRefusal(site, `--accept-loss ${site.id}-manifest`);
  expect([await count(site, appOf(site), { acceptLoss: [`${site.id}-manifest`] }), await count(site)]).toEqual([2, 3]);
  await expect(site.start(appOf(site), { acceptLoss: ['typo'] })).rejects.toMatchObject({ code: 'INVALID_SETTING' });
});

test('is refused where a store has a newer format, or is ahead of a log that was put back, or has no log', async () => {
  const [site, backup] = [appSite(), tempDir()];
  const log = join(site.stateDir, 'log');
  await count(site);
  cpSync(log, backup, { recursive: true });
  await count(site);
  rmSync(log, { recursive: true });
  const files = filesOf(site.stateDir);
  await expect(site.start(appOf(site))).rejects.toThrow(/has stores but no log; add --brokers/);
  expect(filesOf(site.stateDir)).toEqual(files);
  cpSync(backup, log, { recursive: true });
  await expectRefusal(site, /delete the folder's stores/);

  const store = open({
    path: join(site.stateDir, 'stores', site.id, 'rows', '0'),
    noSubdir: false,
    pageSize: 16_384,
    overlappingSync: false,
  });
  const meta = store.openDB({ name: 'meta', encoding: 'binary', keyEncoding: 'binary' });
  await meta.put(Buffer.from('stamp'), checkedText('stamp', '{"format":2}'));
  await store.close();
  await expectRefusal(site, /has format 2, .* run the version that wrote it/);
});

describeKafka('a start on Kafka', () => {
  test('with the stores of another log creates no topic', async () => {
    const [site, elsewhere] = [appSite('kafka'), appSite()];
    await count({ ...site, start: elsewhere.start });
    const refused = site.start(appOf(site), { stateDir: elsewhere.stateDir });
    await expect(refused).rejects.toMatchObject({
      code: 'STATE_MISMATCH',
      message: expect.stringContaining('--brokers'),
    });
    expect((await (await stockAdmin()).listTopics()).filter((topic) => topic.startsWith(site.id))).toEqual([]);
  });

  test('that is refused leaves a running instance alone, and waits for no dead writer of the manifest', async () => {
    const [site, admin] = [appSite('kafka'), await stockAdmin()];
    const advertise = 'http://127.0.0.1:1';
    const running = await site.start(appOf(site), { advertise });
    const members = async () =>
      (await admin.describeGroups([site.id])).groups[0].members.map(({ memberId }) => memberId);
    const before = await members();
    await openTransaction(`${site.id}-manifest`, `${site.id}-manifest`, [{ key: 'manifest', value: '{"format":2}' }]);
    // Under the same address, it would evict the running one and fence its writers.
    const options = { brokers, advertise, stateDir: tempDir() };
    await expect(start(appOf(site, { value: codec.string() }), options)).rejects.toThrow(/another value/);
    await running.produce(site.topic('in'), [{ key: 'a', value: { n: 1 } }]);
    expect(await running.store('counts').get('a', now)).toBe(1);
    expect([await members(), site.logged('failed')]).toEqual([before, []]);
  });

  test('beside that of an app which it does not fit lets only one of them run', async () => {
    const site = appSite('kafka');
    const starts = await Promise.allSettled(
      [codec.string(), codec.int32()].map((value) =>
        start(appOf(site, { value }), { brokers, silenceTimeout, stateDir: tempDir() }),
      ),
    );
    onTestFinished(() => Promise.all(starts.map(({ value }) => value?.close())));
    expect(starts.map(({ reason }) => reason?.code).sort()).toEqual(['STATE_MISMATCH', undefined]);
  });
});

import { expect, onTestFinished, test } from 'vitest';
import { codec, start, topology } from '../../src/index.ts';
import { now, rowsOf } from '../support/app.ts';
import { brokers, describeKafka, silenceTimeout, uniqueName } from '../support/kafka.ts';
import { tempDir } from '../support/temp-dir.ts';
import { round, users } from './clicks.ts';
import { deploy, json, range, request, settled, tally } from './deployment.ts';

describeKafka('three instances', () => {
  test('each hosts some partitions, and answers for all', async () => {
    const app = deploy('clicks');
    const instances = await app.startManyHere(3);
    const owners = await settled(instances);
    const clicks = range(3).flatMap((number) => round(number).slice(number * 7));
    const byUser = tally(clicks.map(({ key }) => key));
    const position = await app.write(instances[0], 'clicks', clicks);

    for (const { url } of instances) {
      const members = (await json(`${url}/cluster`)).instances;
      expect(members.map((member) => member.url).sort()).toEqual(instances.map((other) => other.url).sort());

      const askFor = async (user) => {
        const answer = await json(`${url}/stores/by-user/${user}?after=${position}`);
        const { partition } = answer;
        const active = owners['by-user'][partition];
        expect(answer).toMatchObject({ value: byUser[user], servedBy: active, role: 'active', stale: false });
        expect((await json(`${url}/cluster/stores/by-user?key=${user}`)).partitions).toMatchObject([
          { partition, active },
        ]);
        expect(await request(`${url}/stores/by-user/not-${user}`)).toMatchObject({
          status: 404,
          body: { code: 'KEY_NOT_FOUND' },
        });
      };
      await Promise.all(users.map(askFor));

      const keys = [...users.toReversed(), 'nobody', users[0]];
      expect((await json(`${url}/stores/by-user/lookup`, { keys })).rows).toMatchObject(
        keys.map((key) => (key in byUser ? { key, found: true, value: byUser[key] } : { key, found: false })),
      );
    }

    // Each page comes from another instance than its cursor.
    for (const reverse of [false, true]) {
      const rows = [];
      for (let turn = 0, cursor = ''; cursor !== null; turn++) {
        const page = await json(`${instances[turn % 3].url}/stores/by-user?limit=4&reverse=${reverse}${cursor}`);
        rows.push(...page.rows.map(({ key, value }) => [key, value]));
        cursor = page.next && `&cursor=${page.next}`;
      }
      const sorted = users.toSorted().map((user) => [user, byUser[user]]);
      expect(rows).toEqual(reverse ? sorted.reverse() : sorted);
    }

    // A write shows through the repartition, whichever instances take the write and the read.
    for (const turn of range(9)) {
      const page = `new-${turn}`;
      const after = await app.write(
        instances[turn % 3],
        'clicks',
        users.map((key) => ({ key, value: { page } })),
      );
      const { url } = instances[Math.floor(turn / 3)];
      expect(await json(`${url}/stores/by-page/${page}?after=${after}`)).toMatchObject({ value: users.length });
    }
  });

  test('keys and values of every kind come whole through an instance that does not own them', async () => {
    const app = deploy('tables');
    const instances = await app.startManyHere(3);
    const everyByte = Buffer.from(range(256)).toString('base64url');
    const names = [
      'a/b',
      'a b',
      '%2F',
      '?',
      '#',
      '+',
      'é',
      '서울',
      '😀',
      '__proto__',
      'k'.repeat(300),
      'k'.repeat(4000),
    ];
    const tables = {
      signed: [-2, -1, 0, 1, 2].map((key) => ({ key, value: `is ${key}` })),
      names: names.map((key) => ({ key, value: `"${key}"\n\0` })),
      large: ['-9223372036854775808', '9007199254740992', '9007199254740993'].map((key) => ({ key, value: key })),
      blobs: [
        { key: 'AA', value: '' },
        { key: everyByte, value: everyByte },
        { key: '_w', value: 'wyg' },
      ],
    };
    await settled(instances, Object.keys(tables));

    for (const [store, records] of Object.entries(tables)) {
      const after = await app.write(instances[0], store, records);
      for (const record of records) {
        const path = `/stores/${store}/${encodeURIComponent(record.key)}?after=${after}`;
        const answers = await Promise.all(instances.map(({ url }) => json(`${url}${path}`)));
        expect(answers).toMatchObject([record, record, record]);
        expect(answers.filter(({ servedBy }, index) => servedBy !== instances[index].url)).toHaveLength(2);
      }
    }
    for (const { url } of instances) {
      const scan = async (query) => (await json(`${url}/stores/${query}`)).rows;
      expect(await scan('signed?from=-1&to=1')).toMatchObject([{ key: -1 }, { key: 0 }, { key: 1 }]);
      expect(await scan('signed?from=-1&to=1&reverse=true')).toMatchObject([{ key: 1 }, { key: 0 }, { key: -1 }]);
      expect(await scan('large')).toMatchObject(tables.large);
      expect(await scan('blobs')).toMatchObject(tables.blobs);
    }
  });
});

describeKafka('a store that is not exposed', () => {
  test("is read through any instance's handle, and over HTTP through none", async () => {
    const id = uniqueName('hidden');
    const app = topology(id);
    app.table(id, { key: codec.string(), value: codec.string(), partitions: 4, store: 'hidden', expose: false });
    const handles = await Promise.all(range(2).map(() => start(app, { brokers, silenceTimeout, stateDir: tempDir() })));
    onTestFinished(async () => void (await Promise.all(handles.map((handle) => handle.close()))));
    await handles[0].produce(
      id,
      users.map((key) => ({ key, value: key })),
    );

    for (const handle of handles) {
      const store = handle.store('hidden');
      const owners = async () =>
        new Set(await Promise.all(users.map(async (key) => (await store.lookup(key, now)).servedBy)));
      await expect.poll(owners).toEqual(new Set(handles.map(({ url }) => url)));
      expect(await rowsOf(store)).toEqual(users.toSorted().map((key) => [key, key]));
      expect(await request(`${handle.url}/stores/hidden`)).toMatchObject({ body: { code: 'STORE_NOT_FOUND' } });
      expect(await request(`${handle.url}/peer`, { questions: [{ kind: 'status' }] })).toMatchObject({ status: 401 });
    }
  });
});

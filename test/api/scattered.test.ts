import { describe, expect, test } from 'vitest';
import { partitionFor } from '../../src/model/partitioner.ts';
import { expectProblem } from './shop.ts';
import { run, sites } from './sites.ts';

/** Notes each record's partition under the key that its value names. */
function noting(app, input, options) {
  const stores = { notes: app.keyValueStore('notes'), slots: app.windowStore('slots', { size: 10, retention: '1d' }) };
  app.stream(input, options).process({
    stores,
    process(name, _key, { stores: { notes, slots }, record: { partition, timestamp } }) {
      notes.put(name, `${partition}`);
      slots.put(name, timestamp, `${partition}`);
    },
  });
}

const keyOn = (partition) => [...'abcdefghijklmnop'].find((key) => partitionFor(key, 4) === partition);
const note = (name, partition, timestamp = 0) => ({ key: keyOn(partition), value: name, timestamp });

describe.each(sites)("a processor's store on $name", (site) => {
  test('finds a key on any partition: its own first, and then the lowest', async () => {
    const { produce, get, post, handles } = await run(site, noting);
    const [strayed, athome, absent] = [0, 2, 1].map(keyOn);
    await produce([note(strayed, 3), note(strayed, 2), note(athome, 0), note(athome, 2), note(athome, 3)], 'notes');
    for (const handle of handles) {
      expect(await handle.store('notes').lookup(strayed)).toMatchObject({ value: '2', partition: 2 });
      expect(await handle.store('notes').lookup(athome)).toMatchObject({ value: '2', partition: 2 });
      expectProblem(await get(`/stores/notes/${absent}`), 404, 'KEY_NOT_FOUND', /no key/);
    }
    const { rows } = (await post('/stores/notes/lookup', { keys: [absent, strayed, athome, strayed] })).body;
    expect(rows.map(({ value }) => value)).toEqual([undefined, '2', '2', '2']);
  });

  test("scans give every partition's row at any page size, and a key's windows come from all", async () => {
    const { produce, pages } = await run(site, noting);
    const names = [keyOn(1), 'y', 'z'];
    const written = names.flatMap((name) => [0, 1, 3].map((partition) => [name, partition]));
    await produce(
      written.flatMap(([name, partition]) => [note(name, partition), note(name, partition, 50 - 10 * partition)]),
      'slots',
    );
    const slots = [
      [0, '1'],
      [20, '3'],
      [40, '1'],
      [50, '0'],
    ];
    for (const limit of [1, 2, 4, 100]) {
      for (const reverse of [false, true]) {
        const ordered = (list) => (reverse ? list.toReversed() : list);
        const rows = (await pages(`/stores/notes?limit=${limit}&reverse=${reverse}`, 'rows')).flat();
        expect(rows.map(({ key, partition }) => [key, partition])).toEqual(ordered(written));
        const first = (await pages(`/stores/slots?until=1&limit=${limit}&reverse=${reverse}`, 'rows')).flat();
        expect(first.map(({ key, partition }) => [key, partition])).toEqual(ordered(written));
        const windows = (await pages(`/stores/slots/${names[0]}?limit=${limit}&reverse=${reverse}`, 'windows')).flat();
        expect(windows.map(({ start, value }) => [start, value])).toEqual(ordered(slots));
      }
    }
  });
});

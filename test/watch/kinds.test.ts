import { windows } from 'stillwell';
import { Check } from 'typebox/schema';
import { describe, expect, test } from 'vitest';
import { partitionFor } from '../../src/model/partitioner.ts';
import { expectProblem } from '../api/shop.ts';
import { run, sites } from '../api/sites.ts';
import { brief, iterated, recordsOf, watcher } from './watcher.ts';

const keyOn = (partition) => [...'abcdefghijklmnop'].find((key) => partitionFor(key, 4) === partition);

function everyKind(app, input, options) {
  app.table(input, { ...options, store: 'plain' });
  app.table(`${input}-rates`, { ...options, store: 'rates', history: '1d' });
  app.globalTable(`${input}-cities`, { ...options, store: 'cities' });
  const events = app.stream(`${input}-events`, options);
  const grouped = events.groupByKey();
  grouped.windowedBy(windows.tumbling({ size: 10, grace: 100 })).count({ store: 'bursts', retention: 1000 });
  grouped.windowedBy(windows.session({ gap: 10, grace: 100 })).count({ store: 'visits', retention: '1d' });
  app.stream(`${input}-notes`, options).process({
    stores: { notes: app.keyValueStore('notes') },
    process: (value, _key, { stores: { notes } }) => (value === 'drop' ? notes.delete('n') : notes.put('n', value)),
  });
}

// One test for each site, since starting on Kafka costs more than all the rest.
describe.each(sites)('a watch on $name', (site) => {
  test('gives the rows and then the changes of every kind of store, and resumes on any instance', async () => {
    const { input, handles, get } = await run(site, everyKind);
    const [one, other = one] = handles;
    const spec = (await get('/openapi.json')).body;
    const write = async (suffix, records) => `after=${(await one.produce(input + suffix, records)).position}`;

    /** Also holds each event to the spec. */
    async function open({ url }, store, query = '', id = undefined) {
      const watch = await watcher(`${url}/watch/${store}?timeout=60s&consistency=active&${query}`, id);
      const { schema } = spec.paths[`/watch/${store}`].get.responses[200].content['text/event-stream'];
      const { next } = watch;
      watch.next = async () => {
        const { type, ...data } = await next();
        const rooted = { ...schema['x-events'][type], components: spec.components };
        expect([Check(rooted, data), Check(rooted, {})], type).toEqual([true, false]);
        expect(rooted.required.toSorted()).toEqual(Object.keys(data).sort());
        return { type, ...data };
      };
      return watch;
    }

    for (const [store, suffix] of Object.entries({ plain: '', rates: '-rates', cities: '-cities' })) {
      // Deletes reach watchers: a row, then a delete that names the key, and then a lookup finds nothing.
      const all = await open(other, store);
      expect(await all.next()).toEqual({ type: 'ready', stale: false });
      await write(suffix, [{ key: 'k', value: '1', timestamp: 5 }]);
      expect(await all.next()).toEqual({ type: 'row', key: 'k', value: '1', timestamp: 5 });
      const deleted = await write(suffix, [{ key: 'k', value: null, timestamp: 6 }]);
      expect(await all.next()).toEqual({ type: 'delete', key: 'k', timestamp: 6 });
      // Kafka can show a commit to its readers before the owner has its answer.
      const mayBeAhead = one !== other && store !== 'cities';
      const missing = await fetch(`${other.url}/stores/${store}/k?${mayBeAhead ? deleted : ''}`);
      expect([missing.status, (await missing.json()).code]).toEqual([404, 'KEY_NOT_FOUND']);
      all.close();

      const after = await write(suffix, recordsOf({ c: '1', bb: '1', b: '1', a: '1' }));
      const filters = { 'key=b': ['b'], 'prefix=b': ['b', 'bb'], 'from=bb': ['bb', 'c'], 'from=a&to=b': ['a', 'b'] };
      const watches = [];
      for (const [filter, keys] of Object.entries(filters)) {
        const watch = await open(one, store, `${filter}&${after}`);
        expect(brief(await watch.until('ready'))).toEqual([...keys.map((key) => `${key}=1`), 'ready']);
        watches.push([watch, keys], [await open(other, store, filter, watch.id), keys]);
      }
      await write(suffix, recordsOf({ c: '2', bb: '2', b: '2', a: '2' }));
      for (const [watch, keys] of watches) {
        const events = [];
        for (const _ of keys) events.push(await watch.next());
        expect(brief(events).sort()).toEqual(keys.map((key) => `${key}=2`));
        watch.close();
      }
      const resumed = await open(other, store, '', all.id);
      const latest = new Map();
      await resumed.until(({ key, value }) => [...latest.set(key, value).values()].join('') === '2222');
    }

    // A version that comes late is history, and not the key's value.
    const rate = await open(one, 'rates', 'key=eur');
    await write('-rates', [{ key: 'eur', value: 'new', timestamp: Date.now() }]);
    expect(brief(await rate.until('row'))).toEqual(['ready', 'eur=new']);
    await get(`/stores/rates?${await write('-rates', [{ key: 'eur', value: 'old', timestamp: Date.now() - 60_000 }])}`);
    await write('-rates', recordsOf({ eur: 'newer' }));
    expect(brief([await rate.next()])).toEqual(['eur=newer']);

    const at = (key, ...times) => times.map((timestamp) => ({ key, value: 'v', timestamp }));
    const after = await write('-events', [...at('a', 1, 21), ...at('ab', 2)]);
    const bursts = await open(other, 'bursts', `key=a&${after}`);
    const visits = await open(other, 'visits', `prefix=a&${after}`);
    expect(brief(await bursts.until('ready'))).toEqual(['a@0-10=1', 'a@20-30=1', 'ready']);
    expect(brief(await visits.until('ready'))).toEqual(['a@1-1=1', 'a@21-21=1', 'ab@2-2=1', 'ready']);
    await write('-events', at('a', 11));
    expect(brief([await bursts.next()])).toEqual(['a@10-20=1']);
    const merged = [await visits.next(), await visits.next(), await visits.next()];
    expect(brief(merged).sort()).toEqual(['-a@1-1', '-a@21-21', 'a@1-21=3']);
    await write('-events', at('a', 5000));
    const expired = [await bursts.next(), await bursts.next(), await bursts.next(), await bursts.next()];
    expect(brief(expired).sort()).toEqual(['-a@0-10', '-a@10-20', '-a@20-30', 'a@5000-5010=1']);

    const note = (partition, value) => write('-notes', [{ key: keyOn(partition), value }]);
    const notes = await open(one, 'notes', `key=n&${await note(3, 'three')}&${await note(1, 'one')}`);
    const held = iterated(other.store('notes').watch({ key: 'n', after: 'now', timeout: '60s' }));
    for (const watch of [notes, held])
      expect(await watch.until('ready')).toMatchObject([{ value: 'one', partition: 1 }, { partition: 3 }, {}]);
    await note(3, 'drop');
    for (const watch of [notes, held]) expect(await watch.next()).toMatchObject({ type: 'delete', partition: 3 });

    expectProblem(await get('/watch/rates-history'), 404, 'STORE_NOT_FOUND', /the stores are/);
  });
});

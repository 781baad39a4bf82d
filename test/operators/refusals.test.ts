import { codec, topology, windows } from 'stillwell';
import { expect, test } from 'vitest';
import { defaults, drive, failing, pair } from './transcript.ts';

const same = (value) => value;
const later = async () => {};
const tumbling = windows.tumbling({ size: 10, grace: 5 });
const other = () => topology('other', defaults);
const noDefaults = { key: undefined, value: undefined };
const windowed = (stream, kind = tumbling) => stream.groupByKey().windowedBy(kind);
const counted = (stream, kind, name = 'n') => windowed(stream, kind).count({ name });
const named = { name: 'n' };
const ticking = { every: 1, by: 'wall-clock', run: same };

function expectRefusal(message, build, options) {
  const attempt = () =>
    drive((app) => build({ app, s: app.stream('s', defaults), t: app.table('t', defaults) }), options);
  expect(attempt).toThrow(failing('INVALID_APP', message));
  // A cause, and then a remedy.
  expect(attempt).toThrow(/; .|, such as |needs a function/);
}

test.each([
  [/size of windows.tumbling\(\) is 0/, () => windows.tumbling({ size: 0 })],
  [/size of windows.sliding\(\) is missing/, () => windows.sliding()],
  [/gap of windows.session\(\) is "5 min"/, () => windows.session({ gap: '5 min' })],
  [/grace of .* is -1/, () => windows.tumbling({ size: 1, grace: -1 })],
  [/idleClose of .* is 0/, () => windows.tumbling({ size: 1, idleClose: 0 })],
  [/at most a hundred years/, () => windows.tumbling({ size: '40000d' })],
  [/no option "advance"/, () => windows.tumbling({ size: 2, advance: 1 })],
  [/advance .* above its size/, () => windows.hopping({ size: 1, advance: 2 })],
  [/over 10000 windows/, () => windows.hopping({ size: '1d', advance: '1s' })],
  [/needs windows/, ({ s }) => windowed(s, { size: 5 })],
  [/below size plus grace.*15ms/, ({ s }) => windowed(s).count({ ...named, retention: 14 })],
  [/below gap plus grace/, ({ s }) => windowed(s, windows.session({ gap: 5 })).count({ ...named, retention: 4 })],
  [
    /merge of aggregate\(\) needs a function/,
    ({ s }) => windowed(s, windows.session({ gap: 5 })).aggregate({ ...named, initial: same, add: same }),
  ],
  [/emit of count\(\) is "final"/, ({ s }) => windowed(s).count({ ...named, emit: 'final' })],
  [/no option "expiry"/, ({ s }) => windowed(s).count({ ...named, expiry: { after: 1 } })],
  [/late topic of count\(\) is "a b"/, ({ s }) => windowed(s).count({ ...named, late: 'a b' })],
  [
    /late records of n would come back from topic s/,
    ({ s }) => windowed(s.selectKey(same)).count({ ...named, late: 's' }),
  ],
  [/no windows to wait for/, ({ t }) => t.suppress()],
  [/give idleClose to those/, ({ s }) => counted(s).suppress({ idleClose: 1 })],
  [/lose the versions of table v/, ({ app }) => app.table('v', { history: 1 }).filter(same).suppress({ for: 1 })],
  [/can change after its window has closed/, ({ s, t }) => counted(s).join(t, same, pair, { name: 'j' }).suppress()],
  [/can change after its window has closed/, ({ s }) => counted(s).suppress({ for: 1, name: 'f' }).suppress()],
  [
    /windows of 10ms on one side and sessions/,
    ({ s }) => counted(s).join(counted(s, windows.session({ gap: 1 }), 'm'), pair),
  ],
  [
    /windows of 10ms on one side and windows of 5ms/,
    ({ s }) => counted(s).join(counted(s, windows.tumbling({ size: 5 }), 'm'), pair),
  ],
  [
    /string keys on one side and json/,
    ({ app, s }) => counted(s).join(counted(app.stream('j', { key: codec.json() }), tumbling, 'm'), pair),
  ],
])('impossible windows are refused: %s', (message, build) => expectRefusal(message, build));

test.each([
  [/needs one window/, ({ s }) => s.join(s, pair, named)],
  [/needs one window/, ({ s }) => s.join(s, pair, { ...named, within: 1, before: 1 })],
  [/join\(\) keeps state/, ({ s }) => s.join(s, pair, { within: 1 })],
  [/leftJoin\(\) needs a function/, ({ s, t }) => s.leftJoin(t)],
  [/is async/, ({ t }) => t.join(t, later)],
  [/needs another stream/, ({ s, t }) => s.outerJoin(t, pair)],
  [/needs a stream, a table or a global table/, ({ s }) => s.join('t', pair)],
  [/call selectKey\(\) first/, ({ s, t }) => s.join(t, same, pair)],
  [/comes after the foreign key/, ({ app, s }) => s.join(app.globalTable('g'), pair)],
  [/the table t has no versions/, ({ s, t }) => s.join(t, pair, { grace: 1 })],
  [/longer than the history of table v/, ({ app, s }) => s.join(app.table('v', { history: 1 }), pair, { grace: 2 })],
  [
    /derived from v has no versions/,
    ({ app, s, t }) => s.join(app.table('v', { history: 5 }).join(t, pair), pair, { grace: 2 }),
  ],
  [/idleClose of join\(\) has nothing to release/, ({ s, t }) => s.join(t, pair, { idleClose: 1 })],
  [/needs another table/, ({ s, t }) => t.join(s, pair)],
  [/string keys on one side and int32/, ({ app, t }) => t.join(app.table('n', { key: codec.int32() }), pair)],
  [/takes no foreign key/, ({ t }) => t.outerJoin(t, same, pair, named)],
  [/on a foreign key keeps state/, ({ t }) => t.join(t, same, pair)],
  [/must take back old rows/, ({ t }) => t.join(t, pair).groupBy(same)],
  [/two repartitions would share topic app-t-join/, ({ s, t }) => [1, 2].map(() => s.selectKey(same).join(t, pair))],
])('impossible joins are refused: %s', (message, build) => expectRefusal(message, build));

test.each([
  [/toTable\(\) keeps state/, ({ s }) => s.toTable()],
  [/both history and expiry/, ({ s }) => s.toTable({ ...named, history: 1, expiry: { after: 1 } })],
  [/needs either after or at/, ({ s }) => s.toTable({ ...named, expiry: { after: 1, at: same } })],
  [/by of the expiry .* is "wall"/, ({ s }) => s.toTable({ ...named, expiry: { after: 1, by: 'wall' } })],
  [/store name n-timers is used twice/, ({ s }) => [counted(s), s.toTable({ name: 'n-timers' })]],
  [/mapValues\(\) has no store to expose/, ({ t }) => t.mapValues(same, { expose: true })],
  [/subtractor of reduce\(\) needs a function/, ({ t }) => t.groupBy(same).reduce(same, undefined, named)],
  [
    /subtract of aggregate\(\) needs a function/,
    ({ t }) => t.groupBy(same).aggregate({ ...named, initial: same, add: same }),
  ],
  [/needs a grouped stream/, ({ s }) => s.groupByKey().cogroup(same).cogroup(s, same)],
  [/partitions of groupByKey\(\) is 0/, ({ s }) => s.groupByKey({ partitions: 0 })],
  [/merge\(\) takes streams/, ({ s, t }) => s.merge(t)],
  [/split\(\) takes named tests/, ({ s }) => s.split({ rest: same })],
  [/split\(\) takes named tests/, ({ s }) => s.split([same])],
  [/given no topic/, ({ app }) => app.stream([])],
  [/partition of to\('out'\) needs a function/, ({ s }) => s.to('out', { partition: 0 })],
  [/distinct\(\) keeps state/, ({ s }) => s.distinct({ within: 1 })],
  [/within of distinct\(\) is missing/, ({ s }) => s.distinct(named)],
  [/effect\(\) keeps state/, ({ s }) => s.effect(later)],
  [/effect\(\) needs a function/, ({ s }) => s.effect(named)],
  [/retries of effect\(\) is -1; give a whole number from 0/, ({ s }) => s.effect(later, { ...named, retries: -1 })],
  [/process\(\) takes its options as an object/, ({ s }) => s.process(same)],
  [/process\(\) is async/, ({ s }) => s.process({ process: later })],
  [/no processor's store/, ({ s, t }) => s.process({ process: same, stores: { t } })],
  [/process\(\) keeps state/, ({ s }) => s.process({ process: same, schedules: [ticking] })],
  [
    /by of a schedule .* is missing/,
    ({ s }) => s.process({ ...named, process: same, schedules: [{ ...ticking, by: undefined }] }),
  ],
  [/no option "schedules"/, ({ s }) => s.processValues({ ...named, process: same, schedules: [ticking] })],
  [/retention of windowStore\(\) is below its size/, ({ app }) => app.windowStore('w', { size: 2, retention: 1 })],
  [
    /two processors with schedules are named shared/,
    ({ app, s }) => {
      const processor = { stores: { shared: app.keyValueStore('shared') }, process: same, schedules: [ticking] };
      return [s.process(processor), s.process(processor)];
    },
  ],
])('a wrong operator is refused: %s', (message, build) => expectRefusal(message, build));

test.each([
  ({ s }) => s.merge(other().stream('o')),
  ({ s }) => s.join(other().stream('o'), pair, { ...named, within: 1 }),
  ({ s }) => s.join(other().table('o'), pair),
  ({ s }) => s.join(other().globalTable('o'), same, pair),
  ({ t }) => t.join(other().table('o'), pair),
  ({ t }) => t.join(other().table('o'), same, pair, named),
  ({ s }) =>
    s
      .groupByKey()
      .cogroup(same)
      .cogroup(other().stream('o').groupByKey(), same)
      .aggregate({ ...named, initial: same }),
  ({ s }) => s.process({ process: same, stores: { o: other().keyValueStore('o') } }),
])('a part of another topology is refused: %s', (build) => expectRefusal(/part of another topology/, build));

test.each([
  [/^groupByKey\(\) has no value/, ({ s }) => counted(s.mapValues(same), windows.sliding({ size: 1 }))],
  [/^groupByKey\(\) has no value/, ({ s }) => windowed(s.mapValues(same)).count({ ...named, late: 'late' })],
  [/^reduce\(\) has no value/, ({ s }) => s.mapValues(same).groupByKey().reduce(same, named)],
  [
    /^the other stream of join\(\) has no value codec; pass one such as \{ otherValue/,
    ({ s }) => s.join(s.mapValues(same), pair, { ...named, within: 1 }),
  ],
  [/^suppress\(\) has no value/, ({ t }) => t.mapValues(same).suppress({ for: 1 })],
  [
    /^the right table of join\(\) on a foreign key has no value/,
    ({ t }) => t.join(t.mapValues(same), same, pair, { ...named, value: codec.json() }),
  ],
])('a missing codec is asked of the call that takes it: %s', (message, build) =>
  expectRefusal(message, build, noDefaults),
);

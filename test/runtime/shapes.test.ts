import { codec, Type, topology, windows } from 'stillwell';
import { expect, test } from 'vitest';
import { planOf } from '../../src/dsl/topology.ts';
import { mergeShapes, shapesOf } from '../../src/runtime/manifest/shapes.ts';

const [text, int, json] = [codec.string(), codec.int32(), codec.json];
const object = (fields) => json(Type.Object(fields));
const [Text, Whole] = [Type.String(), Type.Integer()];

const table = (options) => (app) => app.table('in', { store: 's', ...options });
const valued = (value) => table({ value });
const keyed = (key) => table({ key });
const counted = (given, options) => (app) => {
  const grouped = app.stream('in').groupByKey();
  (given ? grouped.windowedBy(given) : grouped).count({ store: 's', ...options });
};
const joined =
  (within, value = text) =>
  (app) =>
    app
      .stream('in', { value })
      .join(app.stream('other'), () => '', { name: 'j', within })
      .to('out');
const moved = (value) => (app) => app.stream('in', { value }).repartition({ name: 'r' }).to('out');
const { tumbling, hopping, sliding, session } = windows;

/** Deploys each in turn, as `build` or `[build, version]`, with the manifest stored as JSON in between. */
function deploy(versions) {
  let stored = {};
  for (const [build, version = 1] of versions.map((it) => [it].flat())) {
    const app = topology('app', { key: text, value: text });
    build(app);
    const wanted = Object.entries(shapesOf(planOf(app))).map(([name, shape]) => [name, { ...shape, version }]);
    stored = JSON.parse(JSON.stringify(mergeShapes(stored, Object.fromEntries(wanted))));
  }
}

const Tree = Type.Cyclic({ Node: Type.Object({ left: Type.Ref('Node'), all: Type.Array(Type.Ref('Node')) }) }, 'Node');

test.each([
  [
    'a new field, and going back',
    valued(object({ a: Text })),
    valued(object({ a: Text, b: Whole })),
    valued(object({ a: Text })),
  ],
  ['a wider type', valued(object({ a: Whole })), valued(object({ a: Type.Union([Type.Number(), Type.Null()]) }))],
  ['a first schema', valued(json()), valued(object({ a: Text }))],
  ['a schema that refers to itself', valued(json(Tree)), valued(json(Tree))],
  ['an optional field in a key', keyed(object({ a: Text })), keyed(object({ a: Text, b: Type.Optional(Text) }))],
  [
    'another type under a higher version',
    valued(object({ a: Text })),
    [valued(object({ a: Whole })), 2],
    [valued(object({ a: Whole })), 2],
  ],
  [
    'grace and retention',
    counted(tumbling({ size: '1s' })),
    counted(tumbling({ size: '1s', grace: '1m' }), { retention: '9d' }),
  ],
  ['an expiry', table(), table({ expiry: { after: '1d' } })],
  ['a new store in place of another', valued(text), table({ store: 'new', value: int })],
])('compatible: %s', (_, ...versions) => {
  expect(() => deploy(versions)).not.toThrow();
});

test.each([
  [/another key .*was string, and is now int32; change that back, or give it a new name/, keyed(text), keyed(int)],
  [/another key .*b is newly required/, keyed(object({ a: Text })), keyed(object({ a: Text, b: Text }))],
  [/another key .*b is gone/, keyed(object({ a: Text, b: Text })), keyed(object({ a: Text }))],
  [/another key .*\[1\] was integer/, keyed(json(Type.Tuple([Text, Whole]))), keyed(json(Type.Tuple([Text, Text])))],
  [/another value .*was string, and is now json; change/, valued(text), valued(json())],
  [/another value .*was string, and is now int32/, valued(text), [valued(int), 2]],
  [
    /a\[0\] was string, and is now integer; raise its version/,
    valued(object({ a: Type.Array(Text) })),
    valued(object({ a: Type.Array(Whole) })),
  ],
  [/\* was string/, valued(json(Type.Record(Text, Text))), valued(json(Type.Record(Text, Whole)))],
  [/a was string/, valued(object({ a: Text })), valued(object({})), valued(json()), valued(object({ a: Whole }))],
  [/another value/, valued(text), table({ store: 'other' }), valued(int)],
  [
    /was string, and is now integer; change/,
    ...[Text, Whole].map((type) => table({ history: '1d', value: json(type) })),
  ],
  [/at version 2, and the app has version 1; run the newer app/, [table(), 2], table()],
  [/holds key-value rows, and the app now wants versioned rows/, table(), table({ history: '1d' })],
  [/holds key-value rows, and the app now wants windows/, counted(), counted(tumbling({ size: '1s' }))],
  [/1000ms.* now wants windows of 2000ms/, counted(tumbling({ size: '1s' })), counted(tumbling({ size: '2s' }))],
  [/one every 500ms;/, counted(tumbling({ size: '1s' })), counted(hopping({ size: '1s', advance: 500 }))],
  [/now wants sliding/, counted(tumbling({ size: '1s' })), counted(sliding({ size: '1s' }))],
  [/now wants sessions with a gap of 2000ms/, counted(session({ gap: '1s' })), counted(session({ gap: '2s' }))],
  [/now wants a join from 2000ms before/, joined('1s'), joined('2s')],
  [/store j-left has another value/, joined('1s'), joined('1s', int)],
  [/topic app-r-repartition has another value.*give its step a new name/, moved(text), moved(int)],
])('refused: %s', (message, ...versions) => {
  expect(() => deploy(versions.slice(0, -1))).not.toThrow();
  expect(() => deploy(versions)).toThrow(
    expect.objectContaining({ code: 'STATE_MISMATCH', message: expect.stringMatching(message) }),
  );
});

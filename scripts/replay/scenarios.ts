import { type Codec, codec, type Topology, topology, type Windows, windows } from 'stillwell';

// The topologies that Kafka Streams ran to make the reference vectors, through the public library.

type Text = string | null;
type Params = Readonly<
  Record<'size' | 'grace' | 'advance' | 'gap' | 'retention' | 'before' | 'after' | 'history', number>
>;
type App = Topology<{ readonly known: never; readonly key: string; readonly value: Text }>;
type Build = (app: App, params: Params) => void;

const text = codec.nullable(codec.string());
const number: Codec<number | null> = codec.nullable(codec.int32());
const numbers = { value: number };
const store = 'result';
const forever = '36500d';

const concat = (all: string, value: Text): string => all + (value ?? '_');
const pair = (left: Text, right: Text): string => `${left ?? '_'}+${right ?? '_'}`;
const ref = (value: string): Text => (value.includes(':') ? value.slice(0, value.indexOf(':')) : null);
const concatenation = { store, initial: () => '', add: concat };
const mapped = <V>(value: number | null, map: (value: number) => V): V | null => (value === null ? null : map(value));

const stateless: Record<string, Build> = {
  'stateless-chain': (app) =>
    app
      .stream('in', numbers)
      .filter((value) => value !== 3)
      .map((value, key) => ({ key: key?.toUpperCase() ?? null, value: mapped(value, (value) => value + 1) }))
      .mapValues((value) => mapped(value, (value) => (value === 5 ? null : value * 3)))
      .flatMap((value, key) => [
        { key, value },
        ...(value === null || value % 2 !== 0 ? [] : [{ key: 'half', value: value / 2 }]),
      ])
      .flatMapValues((value) => (value === null ? [null, 0] : value > 25 ? [] : [value]))
      .selectKey((value, key) => (value === 9 ? null : key))
      .to('out', numbers),
  split(app) {
    const branches = app
      .stream('in', numbers)
      .split({ even: (value) => value !== null && value % 2 === 0, big: (value) => value !== null && value > 4 });
    for (const [topic, branch] of Object.entries(branches)) branch.to(topic);
  },
  merge: (app) => app.stream('left').merge(app.stream('right')).to('out'),
};

const grouped = (app: App) => app.stream('in').groupByKey();
const table = <Name extends string>(app: App, topic: Name) => app.table(topic, { store: topic });
const numberTable = (app: App) => app.table('in', { store: 'in', ...numbers });

const tables: Record<string, Build> = {
  'word-count': (app) =>
    app
      .stream('in')
      .flatMapValues((line) => line?.split(' ') ?? [])
      .groupBy((word) => word)
      .count({ store })
      .toStream()
      .to('out'),
  count: (app) => grouped(app).count({ store }).toStream().to('out'),
  reduce: (app) => grouped(app).reduce(concat, { store }).toStream().to('out'),
  aggregate: (app) =>
    grouped(app)
      .aggregate({ ...concatenation, initial: () => '>' })
      .toStream()
      .to('out'),
  cogroup: (app) =>
    app
      .stream('left')
      .groupByKey()
      .cogroup<string>((all, value) => `${all}<${value}`)
      .cogroup(app.stream('right').groupByKey(), (all, value) => `${all}>${value}`)
      .aggregate({ store, initial: () => '' })
      .toStream()
      .to('out'),
  'to-table': (app) => app.stream('in').toTable({ store }).toStream().to('out'),
  'table-filter': (app) =>
    numberTable(app)
      .filter((value) => value % 2 === 0, { store })
      .toStream()
      .to('out'),
  'table-map-values': (app) =>
    numberTable(app)
      .mapValues((value) => (value < 2 ? null : value * 10), { store, ...numbers })
      .toStream()
      .to('out'),
  'table-group-count': (app) => table(app, 'in').groupBy(ref).count({ store }).toStream().to('out'),
  'table-group-aggregate': (app) =>
    table(app, 'in')
      .groupBy(ref)
      .aggregate({
        store,
        initial: () => '',
        add: (all, value) => `${all}+${value.at(-1)}`,
        subtract: (all, value) => `${all}-${value.at(-1)}`,
      })
      .toStream()
      .to('out'),
};

const timeWindows: Record<string, (params: Params) => Windows<'window'>> = {
  tumbling: ({ size, grace }) => windows.tumbling({ size, grace }),
  hopping: ({ size, advance, grace }) => windows.hopping({ size, advance, grace }),
  sliding: ({ size, grace }) => windows.sliding({ size, grace }),
};

function windowed(kind: string, ending: '' | '-suppress' | '-on-close'): Build {
  return (app, params) => {
    const options = {
      ...concatenation,
      retention: forever,
      emit: ending === '-on-close' ? 'close' : 'update',
    } as const;
    const shape = timeWindows[kind]?.(params);
    const result = shape
      ? grouped(app).windowedBy(shape).aggregate(options)
      : grouped(app)
          .windowedBy(windows.session({ gap: params.gap, grace: params.grace }))
          .aggregate({ ...options, merge: concat });
    (ending === '-suppress' ? result.suppress() : result).toStream().to('out');
  };
}

const inWindows: Record<string, Build> = {
  ...Object.fromEntries(
    [...Object.keys(timeWindows), 'session'].flatMap((kind) =>
      (['', '-suppress', '-on-close'] as const).map((ending) => [kind + ending, windowed(kind, ending)]),
    ),
  ),
  'tumbling-retention': (app, { size, grace, retention }) =>
    grouped(app).windowedBy(windows.tumbling({ size, grace })).count({ store, retention }).toStream().to('out'),
};

const joinWindow = ({ before, after, grace }: Params) => ({ name: 'join', before, after, grace });
const versioned = (app: App, { history }: Params) => app.table('right', { store: 'right', history });
const global = (app: App) => app.globalTable('right', { store: 'right' });

const joins: Record<string, Build> = {
  'stream-stream-inner': (app, params) =>
    app.stream('left').join(app.stream('right'), pair, joinWindow(params)).to('out'),
  'stream-stream-left': (app, params) =>
    app.stream('left').leftJoin(app.stream('right'), pair, joinWindow(params)).to('out'),
  'stream-stream-outer': (app, params) =>
    app.stream('left').outerJoin(app.stream('right'), pair, joinWindow(params)).to('out'),
  'stream-table-inner': (app) => app.stream('left').join(table(app, 'right'), pair).to('out'),
  'stream-table-left': (app) => app.stream('left').leftJoin(table(app, 'right'), pair).to('out'),
  'stream-versioned-inner': (app, params) => app.stream('left').join(versioned(app, params), pair).to('out'),
  'stream-versioned-left': (app, params) => app.stream('left').leftJoin(versioned(app, params), pair).to('out'),
  'stream-versioned-grace-inner': (app, params) =>
    app.stream('left').join(versioned(app, params), pair, { grace: params.grace }).to('out'),
  'stream-versioned-grace-left': (app, params) =>
    app.stream('left').leftJoin(versioned(app, params), pair, { grace: params.grace }).to('out'),
  'table-table-inner': (app) => table(app, 'left').join(table(app, 'right'), pair, { store }).toStream().to('out'),
  'table-table-left': (app) => table(app, 'left').leftJoin(table(app, 'right'), pair, { store }).toStream().to('out'),
  'table-table-outer': (app) => table(app, 'left').outerJoin(table(app, 'right'), pair, { store }).toStream().to('out'),
  'foreign-key-inner': (app) => table(app, 'left').join(table(app, 'right'), ref, pair, { store }).toStream().to('out'),
  'foreign-key-left': (app) =>
    table(app, 'left').leftJoin(table(app, 'right'), ref, pair, { store }).toStream().to('out'),
  'global-inner': (app) => app.stream('left').join(global(app), ref, pair).to('out'),
  'global-left': (app) => app.stream('left').leftJoin(global(app), ref, pair).to('out'),
};

const scenarios = new Map(Object.entries({ ...stateless, ...tables, ...inWindows, ...joins }));

export function scenarioOf(name: string, params: object): App {
  const build = scenarios.get(name);
  if (build === undefined) throw new Error(`there is no scenario ${JSON.stringify(name)}`);
  const app = topology('vectors', { key: codec.string(), value: text });
  build(app, params as Params);
  return app;
}

/** The stores whose content a scenario's vectors list. */
export function storesOf(name: string): string[] {
  if (/^(table-table|foreign-key)/.test(name)) return ['left', store, 'right'];
  if (name.startsWith('table-')) return ['in', store];
  if (name in stateless || name.startsWith('stream-stream')) return [];
  return name in joins ? ['right'] : [store];
}

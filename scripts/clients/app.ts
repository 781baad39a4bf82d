// Every codec and every kind of store, in few stores, since each one adds five operations to fuzz.
import { codec, Type, topology, windows } from 'stillwell';

const text = new TextDecoder();
const Part = Type.Cyclic({ Part: Type.Object({ name: Type.String(), parts: Type.Array(Type.Ref('Part')) }) }, 'Part');
const OrderId = Type.Object({ shop: Type.String(), number: Type.Integer() });
const Order = Type.Object({
  customer: Type.String(),
  cents: Type.Integer(),
  state: Type.Enum(['open', 'paid']),
  size: Type.Union([Type.Literal('small'), Type.Literal('large')]),
  coupon: Type.Union([Type.String(), Type.Null()]),
  gift: Type.Optional(Type.Boolean()),
  place: Type.Optional(Type.Tuple([Type.Number(), Type.Number()])),
  extras: Type.Optional(Type.Record(Type.String(), Type.Integer())),
  part: Type.Optional(Part),
});
const Click = Type.Object({ page: Type.String() });

const point = codec.custom<{ x: number; y: number }>({
  schema: Type.Object({ x: Type.Integer(), y: Type.Integer() }),
  encode: ({ x, y }) => `${x},${y}`,
  decode(bytes) {
    const [x, y] = text.decode(bytes).split(',').map(Number) as [number, number];
    return { x, y };
  },
});
const letters = codec.custom<string[]>({ encode: (all) => all.join(''), decode: (bytes) => [...text.decode(bytes)] });

const app = topology('everything');
const partitions = 2;

app.table('longs', { key: codec.int64(), value: codec.int64(), partitions, store: 'longs' });
app.table('blobs', { key: codec.bytes(), value: codec.bytes(), partitions, store: 'blobs' });
app.table('notes', { key: codec.float64(), value: codec.json(), partitions, store: 'notes' });
app.table('orders', {
  key: codec.json(OrderId),
  value: codec.json(Order),
  partitions,
  store: 'orders',
  indexes: {
    customer: { key: codec.string(), of: (order) => order.customer.toWellFormed().slice(0, 100) },
    cents: { key: codec.float64(), of: (order) => order.cents },
  },
});
app.table('rates', { key: codec.int32(), value: codec.float64(), partitions, history: '1d', store: 'rates' });
app.globalTable('places', { key: letters, value: point, partitions, store: 'places' });

const clicks = app.stream('clicks', { key: codec.string(), value: codec.nullable(codec.json(Click)), partitions });
const byUser = clicks.groupByKey();
byUser.windowedBy(windows.tumbling({ size: '1m' })).count({ store: 'clicks-per-minute', retention: '1d' });
byUser.windowedBy(windows.session({ gap: '1m' })).count({ store: 'visits', retention: '1d' });

const key = codec.json(Type.Tuple([Type.String(), Type.Integer()]));
clicks.process({
  stores: { pages: app.keyValueStore('pages', { key, value: codec.string() }) },
  process(click, user, { stores, record }) {
    if (click !== null && user !== null) stores.pages.put([user, record.timestamp], click.page);
  },
});

export default app;

import { codec, type Windowed, type Windows, windows } from 'stillwell';
import { expectTypeOf } from 'vitest';
import { seen } from './seen.ts';
import { byCustomer, type Order, ordersById, spend } from './shop.ts';

const hourly = byCustomer.windowedBy(windows.tumbling({ size: '1h' }));
const visits = byCustomer.windowedBy(windows.session({ gap: '30m' }));
const total = { store: 'total', value: codec.int32(), initial: () => 0 };

// A windowed table's key holds the window.
const counts = hourly.count({ store: 'counts', retention: '7d', emit: 'close', late: 'late' });
expectTypeOf(seen(counts)).toEqualTypeOf<[Windowed<string>, number]>();
expectTypeOf(seen(counts.suppress())).toEqualTypeOf<[Windowed<string>, number]>();
expectTypeOf(seen(counts.toStream().selectKey((_, { key }) => key))).toEqualTypeOf<[string, number | null]>();
expectTypeOf(seen(hourly.reduce((_, order) => order, { name: 'last' }))).toEqualTypeOf<[Windowed<string>, Order]>();
const sums = visits.aggregate({ ...total, add: (sum, order) => sum + order.cents, merge: (a, b) => a + b });
expectTypeOf(seen(sums)).toEqualTypeOf<[Windowed<string>, number]>();
counts.toStream().to('counts');
spend.suppress({ for: '30s' });

// @ts-expect-error Sessions that join need their aggregates merged.
visits.aggregate({ ...total, add: (sum) => sum + 1 });
// @ts-expect-error Other windows never merge.
hourly.aggregate({ ...total, add: (sum) => sum + 1, merge: (a: number, b: number) => a + b });
// @ts-expect-error The merger gives an aggregate.
visits.aggregate({ ...total, add: (sum) => sum + 1, merge: (a, b) => `${a}${b}` });
// @ts-expect-error
visits.aggregate({ ...total, add: (sum) => sum + 1, merge: async (a, b) => a + b });
// @ts-expect-error An aggregate needs a codec.
hourly.aggregate({ store: 'sum', initial: () => 0, add: (sum: number) => sum });
// @ts-expect-error No such unit.
windows.tumbling({ size: '5 minutes' });
// @ts-expect-error Hopping windows need an advance.
windows.hopping({ size: '5m' });
// @ts-expect-error It has no windows to wait for.
ordersById.suppress();
// @ts-expect-error Windows leave by retention.
hourly.count({ store: 'counts', expiry: { after: '1h' } });

// Their kind may be chosen when the app is built.
declare const either: Windows;
byCustomer.windowedBy(either).count({ store: 'either' });

// Row expiry sees the row.
byCustomer.reduce((_, order) => order, { store: 'last', expiry: { at: (order) => order.at + 1000 } });
byCustomer.aggregate({ ...total, add: (sum) => sum + 1, expiry: { at: (sum, key) => sum + key.length } });
// @ts-expect-error A deadline is a number.
byCustomer.count({ store: 'count', expiry: { at: (_, key) => key } });
// @ts-expect-error Either a fixed time or the row's own.
byCustomer.count({ store: 'count', expiry: { after: '1h', at: () => 0 } });

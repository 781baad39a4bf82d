import { codec, start, windows } from 'stillwell';
import { expectTypeOf } from 'vitest';
import app, { byCustomer, customers, ordersById, shop } from './shop.ts';

const handle = await start(app);
const spend = handle.store('spend');
expectTypeOf(await spend.get('ann')).toEqualTypeOf<{ total: number } | undefined>();
expectTypeOf(await spend.getMany(['ann'])).toEqualTypeOf<({ total: number } | undefined)[]>();
for await (const { key, value } of spend.scan({ prefix: 'a' })) {
  expectTypeOf({ key, value }).toEqualTypeOf<{ key: string; value: { total: number } }>();
}
await handle.produce('orders', [{ key: null, value: { customer: 'ann', cents: 1, at: 0 } }]);

// @ts-expect-error No such store was passed to typed().
handle.store('spent');
// @ts-expect-error Its keys are strings.
await spend.get(1);
// @ts-expect-error No such source.
await handle.produce('order', []);
// @ts-expect-error The order lacks a field.
await handle.produce('orders', [{ key: 'a', value: { customer: 'ann', cents: 1 } }]);
// @ts-expect-error A stream takes no tombstone.
await handle.produce('orders', [{ key: 'a', value: null }]);

// typed() adds to what is there, and a table is both a source and a store.
const wider = await start(app.typed(customers, ordersById));
expectTypeOf(await wider.store('orders-by-id').get('a')).toEqualTypeOf<number | undefined>();
expectTypeOf(wider.store('customers').get).parameter(0).toEqualTypeOf<number>();
expectTypeOf(await wider.store('spend').get('ann')).toEqualTypeOf<{ total: number } | undefined>();
await wider.produce('customers', [{ key: 1, value: null }]);

// A windowed store has windows and no single value, and any other store has no windows.
const bursts = byCustomer.windowedBy(windows.tumbling({ size: '5m' })).count({ store: 'bursts' });
const rates = shop.table('rates', { key: codec.string(), value: codec.float64(), history: '1d', store: 'rates' });
const timed = await start(app.typed(bursts, rates));
for await (const { start, value, closed } of timed.store('bursts').windows('ann', { since: 0 })) {
  expectTypeOf({ start, value, closed }).toEqualTypeOf<{ start: number; value: number; closed: boolean }>();
}
for await (const { key, window } of timed.store('bursts').scan({ prefix: 'a', until: 9 })) {
  expectTypeOf({ key, end: window.end }).toEqualTypeOf<{ key: string; end: number }>();
}
expectTypeOf(await timed.store('rates').get('eur', { asOf: 0 })).toEqualTypeOf<number | undefined>();
for await (const { value } of timed.store('rates').versions('eur')) expectTypeOf(value).toEqualTypeOf<number | null>();
// @ts-expect-error A key has many windows.
await timed.store('bursts').get('ann');
// @ts-expect-error It has no windows.
spend.windows('ann');
// @ts-expect-error Nor any starts to bound.
spend.scan({ since: 0 });

// A watch's events narrow by their type.
for await (const event of spend.watch({ prefix: 'a', lastEventId: 'id' })) {
  if (event.type === 'row') expectTypeOf(event.value).toEqualTypeOf<{ total: number }>();
  if (event.type === 'delete') expectTypeOf(event).not.toHaveProperty('value');
  if (event.type === 'row') expectTypeOf(event).not.toHaveProperty('window');
}
for await (const event of timed.store('bursts').watch({ key: 'ann' })) {
  if (event.type === 'delete')
    expectTypeOf([event.key, event.window.start] as const).toExtend<readonly [string, number]>();
}
// @ts-expect-error Its keys are strings.
spend.watch({ key: 1 });

// Without typed(), any name goes, and nothing is known of its values.
const untyped = await start(shop);
expectTypeOf(await untyped.store('any').get('key')).toBeUnknown();
untyped.store('any').windows('key');
await untyped.produce('any', [{ key: 1, value: 2 }]);

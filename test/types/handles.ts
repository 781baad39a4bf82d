import { start } from 'stillwell';
import { expectTypeOf } from 'vitest';
import app, { customers, ordersById, shop } from './shop.ts';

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

// Without typed(), any name goes, and nothing is known of its values.
const untyped = await start(shop);
expectTypeOf(await untyped.store('any').get('key')).toBeUnknown();
await untyped.produce('any', [{ key: 1, value: 2 }]);

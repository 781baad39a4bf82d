import { codec, type Window, windows } from 'stillwell';
import { testDriver } from 'stillwell/testing';
import { expectTypeOf } from 'vitest';
import app, { byCustomer, shop } from './shop.ts';

const bursts = byCustomer.windowedBy(windows.tumbling({ size: '5m' })).count({ store: 'bursts' });
const seen = shop.keyValueStore('seen', { key: codec.int32(), value: codec.string() });
const driver = testDriver(app.typed(bursts, seen));

driver.pipe('orders', { key: null, value: { customer: 'ann', cents: 1, at: 0 } });
expectTypeOf(driver.store('spend').get('ann')).toEqualTypeOf<{ total: number } | undefined>();
expectTypeOf(driver.store('seen').get(1)).toEqualTypeOf<string | undefined>();
for (const { key, window, value } of driver.store('bursts').scan()) {
  expectTypeOf({ key, window, value }).toEqualTypeOf<{ key: string; window: Window; value: number }>();
}
expectTypeOf(driver.read('out', { value: codec.int64() })[0]?.value).toEqualTypeOf<bigint | null | undefined>();

// @ts-expect-error No such source.
driver.pipe('order');
// @ts-expect-error The order lacks a field.
driver.pipe('orders', { key: null, value: { customer: 'ann' } });
// @ts-expect-error No such store.
driver.store('spent');
// @ts-expect-error Its rows have no windows.
driver.store('spend').scan()[0]?.window;

// Without typed(), any name goes.
testDriver(shop).pipe('any', { key: 1, value: 2 });

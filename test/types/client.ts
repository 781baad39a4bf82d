import { codec, start, windows } from 'stillwell';
import { createClient, type WatchEvent, type WindowedWatchEvent } from 'stillwell/client';
import { expectTypeOf } from 'vitest';
import shopApp, { byCustomer, customers, shop } from './shop.ts';

const bursts = byCustomer.windowedBy(windows.tumbling({ size: '5m' })).count({ store: 'bursts' });
const blobs = shop.table('blobs', { key: codec.int64(), value: codec.bytes(), history: '1d', store: 'blobs' });
const app = shopApp.typed(customers, bursts, blobs);

const client = createClient<typeof app>({ urls: 'http://localhost:7070' });
const spend = client.store('spend');
expectTypeOf(await spend.get('ann')).toEqualTypeOf<{ total: number } | undefined>();
expectTypeOf(await client.store('blobs').getMany([1n])).toEqualTypeOf<(Uint8Array | undefined)[]>();
expectTypeOf(spend.watch({ prefix: 'a' })).toEqualTypeOf<AsyncGenerator<WatchEvent<string, { total: number }>, void>>();
expectTypeOf(client.store('bursts').watch()).toEqualTypeOf<AsyncGenerator<WindowedWatchEvent<string, number>, void>>();
await client.produce('orders', [{ key: null, value: { customer: 'ann', cents: 1, at: 0 } }]);
await client.produce('customers', [{ key: 1, value: null }]);

// @ts-expect-error No such store was passed to typed().
client.store('spent');
// @ts-expect-error Its keys are bigints.
await client.store('blobs').get(1);
// @ts-expect-error So are its bounds.
client.store('blobs').scan({ from: 1 });
// @ts-expect-error No such source.
await client.produce('order', []);
// @ts-expect-error The order lacks a field.
await client.produce('orders', [{ key: 'a', value: { customer: 'ann', cents: 1 } }]);
// @ts-expect-error A stream takes no tombstone.
await client.produce('orders', [{ key: 'a', value: null }]);
// @ts-expect-error A key has many windows.
await client.store('bursts').get('ann');
// @ts-expect-error It has no windows.
spend.windows('ann');
// @ts-expect-error `eq` needs an index.
spend.scan({ eq: 1 });

// The client has the handle's methods and results, and takes all its arguments.
const handle = await start(app);
type Results<Store> = { [Name in keyof Store]: Store[Name] extends (...args: never) => infer Result ? Result : never };
const [ownBlobs, ownBursts] = [handle.store('blobs'), handle.store('bursts')];
const [farBlobs, farBursts] = [client.store('blobs'), client.store('bursts')];
expectTypeOf<Results<typeof farBlobs>>().toEqualTypeOf<Results<typeof ownBlobs>>();
expectTypeOf<Results<typeof farBursts>>().toEqualTypeOf<Results<typeof ownBursts>>();
farBlobs satisfies typeof ownBlobs;
farBursts satisfies typeof ownBursts;
expectTypeOf(farBlobs.scan({ index: 'any' })).toEqualTypeOf(ownBlobs.scan({ index: 'any' }));
expectTypeOf(client.produce('blobs', [])).toEqualTypeOf(handle.produce('blobs', []));

// Without a type, or without typed(), any name goes, and nothing is known of its values.
for (const untyped of [createClient({ urls: [] }), createClient<typeof shop>({ urls: [] })]) {
  expectTypeOf(await untyped.store('any').get('key')).toBeUnknown();
  untyped.store('any').windows('key');
}
await createClient<typeof shop>({ urls: [] }).produce('any', [{ key: 1, value: 2 }]);

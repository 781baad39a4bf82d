import { codec, start, Type, windows } from 'stillwell';
import { testDriver } from 'stillwell/testing';
import { expectTypeOf } from 'vitest';
import { byCustomer, shop, spend } from './shop.ts';

const Spend = Type.Object({ total: Type.Integer() });

const people = { key: codec.int32(), value: codec.json<{ age: number; email?: string; tags: string[] }>() };
shop.table('a', {
  ...people,
  indexes: {
    email: { key: codec.string(), of: (person) => person.email, version: 2 },
    tag: { key: codec.string(), of: (person) => person.tags },
    id: { key: codec.int64(), of: (_, id) => BigInt(id.toFixed()) },
    pair: { key: codec.json<[number, string]>(), of: ({ age, tags }) => new Set(tags.map((tag) => [age, tag])) },
  },
});
shop.globalTable('b', { ...people, indexes: { age: { key: codec.int32(), of: ({ age }) => age } } });
shop.keyValueStore('c', { ...people, indexes: { age: { key: codec.int32(), of: ({ age }) => age } } });
// A windowed store's callback is given the key without its window.
const bursts = byCustomer.windowedBy(windows.tumbling({ size: '5m' })).count({
  store: 'bursts',
  indexes: { size: { key: codec.float64(), of: (count, customer) => count + customer.length } },
});

// @ts-expect-error The codec writes strings.
shop.table('d', { ...people, indexes: { age: { key: codec.string(), of: (person) => person.age } } });
// @ts-expect-error The codec writes numbers.
shop.table('e', { ...people, indexes: { tag: { key: codec.int32(), of: (person) => person.tags } } });
// @ts-expect-error No such field.
shop.table('f', { ...people, indexes: { age: { key: codec.int32(), of: (person) => person.years } } });
// @ts-expect-error An index needs a codec.
shop.table('g', { ...people, indexes: { age: { of: () => 1 } } });
// @ts-expect-error It cannot be async.
shop.table('h', { ...people, indexes: { age: { key: codec.int32(), of: async () => 1 } } });

const totals = { key: codec.string(), value: codec.json(Spend), version: 2 };
shop.table('i', { ...totals, migrate: (old) => ({ total: Number(old) }) });
// @ts-expect-error It must give the store's value.
shop.table('j', { ...totals, migrate: (old) => ({ total: String(old) }) });
// @ts-expect-error A count is a number.
byCustomer.count({ store: 'k', version: 2, migrate: (old) => String(old) });

const app = shop.typed(spend, bursts);
const handle = await start(app);
for await (const { key, value, indexKey } of handle.store('spend').scan({ index: 'total', from: 100 })) {
  expectTypeOf({ key, value, indexKey }).toEqualTypeOf<{ key: string; value: { total: number }; indexKey: unknown }>();
}
for await (const { window } of handle.store('bursts').scan({ index: 'size', eq: 3, since: 0 })) {
  expectTypeOf(window.start).toEqualTypeOf<number>();
}
expectTypeOf(testDriver(app).store('spend').scan({ index: 'total', eq: 1 })[0]?.key).toEqualTypeOf<
  string | undefined
>();
// @ts-expect-error Without an index, a bound is one of the store's keys.
handle.store('spend').scan({ from: 100 });
// @ts-expect-error eq needs an index.
handle.store('spend').scan({ eq: 'ann' });

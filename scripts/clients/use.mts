// Uses the TypeScript client. It is checked and run beside the `api.d.mts` that was generated for app.ts.
import assert from 'node:assert/strict';
import createClient from 'openapi-fetch';
import type { components, paths } from './api.mjs';

const api = createClient<paths>({ baseUrl: process.argv[2] });
const minute = 60_000;
const t0 = Date.UTC(2024, 0, 1);

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** Compiles only if `actual` has exactly this type, which `any` has not. */
function is<Expected>(expected: Expected) {
  return <Actual,>(actual: Actual, ..._: Same<Actual, Expected> extends true ? [] : [wrongType: never]) =>
    assert.deepEqual(actual, expected);
}

async function ok<Data>(call: Promise<{ data?: Data; error?: unknown }>): Promise<Data> {
  const { data, error } = await call;
  assert(data !== undefined, JSON.stringify(error));
  return data;
}

const after = ({ position }: { position: string }) => ({ after: [position] });
type Float = number | 'NaN' | 'Infinity' | '-Infinity';

async function longs() {
  const [big, least] = ['9007199254740993', '-9223372036854775808'];
  const records = [
    { key: big, value: big },
    { key: least, value: '1' },
  ];
  const write = { body: { records }, params: { header: { 'Idempotency-Key': 'typescript-1' } } };
  const written = await ok(api.POST('/topics/longs/records', write));
  assert.deepEqual(await ok(api.POST('/topics/longs/records', write)), written);

  const params = { path: { key: big }, query: after(written) };
  const { data: row, response } = await api.GET('/stores/longs/{key}', { params });
  assert(row);
  is<[string, string]>([big, big])([row.key, row.value] as [typeof row.key, typeof row.value]);
  const header = { 'If-None-Match': response.headers.get('etag') ?? '' };
  assert.equal((await api.GET('/stores/longs/{key}', { params: { ...params, header } })).response.status, 304);

  const [hit, miss] = (await ok(api.POST('/stores/longs/lookup', { body: { keys: [big, '9007199254740992'] } }))).rows;
  assert(hit?.found);
  is<string>(big)(hit.value);
  assert.deepEqual(miss, { key: '9007199254740992', found: false });

  const first = await ok(api.GET('/stores/longs', { params: { query: { limit: 1 } } }));
  const rest = await ok(api.GET('/stores/longs', { params: { query: { cursor: first.next ?? '' } } }));
  is<string[]>([least, big])([...first.rows, ...rest.rows].map(({ key }) => key));
  is<string | null>(null)(rest.next);
  is<number>(2)((await ok(api.GET('/count/longs'))).count);

  const { error } = await api.GET('/stores/longs/{key}', { params: { path: { key: '0' } } });
  is<string | undefined>('KEY_NOT_FOUND')(error?.code);
  // @ts-expect-error A number would have been rounded.
  void (() => api.GET('/stores/longs/{key}', { params: { path: { key: 1 } } }));
}

async function blobs() {
  const bytes = Buffer.from([0, 251, 255]).toString('base64url');
  const written = await ok(api.POST('/topics/blobs/records', { body: { records: [{ key: bytes, value: bytes }] } }));
  const row = await ok(api.GET('/stores/blobs/{key}', { params: { path: { key: bytes }, query: after(written) } }));
  is<string>('APv_')(row.value);
}

async function notes() {
  const value = { any: [1, 'two', null] };
  const records = [{ key: 'Infinity', value: false } as const, { key: -1.5, value }];
  const query = after(await ok(api.POST('/topics/notes/records', { body: { records } })));
  is<unknown>(value)((await ok(api.GET('/stores/notes/{key}', { params: { path: { key: -1.5 }, query } }))).value);
  is<Float[]>([-1.5, 'Infinity'])((await ok(api.GET('/stores/notes'))).rows.map(({ key }) => key));
}

async function orders() {
  const plain = { customer: 'bo', cents: 900, state: 'open', size: 'small', coupon: 'A' } as const;
  const full: components['schemas']['topic.orders.value'] = {
    ...{ customer: 'ann', cents: 250, state: 'paid', size: 'large', coupon: null, gift: true },
    ...{ place: [41.9, -87.6], extras: { wrap: 2 }, part: { name: 'box', parts: [{ name: 'lid', parts: [] }] } },
  };
  const key = { shop: 'a/b é?', number: 1 };
  await ok(api.POST('/topics/orders/records', { body: { records: [{ key, value: full }] } }));
  const body = [{ ...plain, id: { shop: 'z', number: 2 } }];
  await ok(api.POST('/topics/orders/rows', { body, params: { query: { key: 'id' } } }));

  const params = { path: { key: JSON.stringify(key) }, query: { after: ['now'] } };
  const row = await ok(api.GET('/stores/orders/{key}', { params }));
  assert.deepEqual([row.key, row.value], [key, full]);
  is<number>(1)(row.key.number);
  is<'open' | 'paid'>('paid')(row.value.state);
  is<'small' | 'large'>('large')(row.value.size);
  is<string | null>(null)(row.value.coupon);
  is<number | undefined>(-87.6)(row.value.place?.[1]);
  is<number | undefined>(2)(row.value.extras?.wrap);
  is<string | undefined>('lid')(row.value.part?.parts[0]?.name);

  const top = await ok(api.GET('/stores/orders', { params: { query: { index: 'cents', from: 100, reverse: true } } }));
  is<(string | number | undefined)[]>([900, 250])(top.rows.map(({ indexKey }) => indexKey));
  const own = await ok(api.GET('/stores/orders', { params: { query: { index: 'customer', eq: 'bo' } } }));
  is<string[]>(['z'])(own.rows.map(({ key }) => key.shop));
  // @ts-expect-error There is no such index.
  void (() => api.GET('/stores/orders', { params: { query: { index: 'state' } } }));
}

async function rates() {
  const records = ([1.25, null, 'NaN'] as const).map((value, at) => ({ key: -7, value, timestamp: t0 + at }));
  const query = after(await ok(api.POST('/topics/rates/records', { body: { records } })));
  const get = (more: { asOf?: number; versions?: boolean }) =>
    ok(api.GET('/stores/rates/{key}', { params: { path: { key: -7 }, query: { ...query, ...more } } }));
  const [then, list] = [await get({ asOf: t0 }), await get({ versions: true })];
  assert('value' in then && 'versions' in list);
  is<number>(-7)(then.key);
  is<Float>(1.25)(then.value);
  is<(Float | null)[]>([1.25, null, 'NaN'])(list.versions.map(({ value }) => value));
}

async function places() {
  const key = Buffer.from('ORD').toString('base64url');
  const written = await ok(
    api.POST('/topics/places/records', { body: { records: [{ key, value: { x: 3, y: -4 } }] } }),
  );
  const row = await ok(api.GET('/stores/places/{key}', { params: { path: { key }, query: after(written) } }));
  is<string>(key)(row.key);
  is<number>(-4)(row.value.y);
}

async function clicks() {
  const key = '서울 +/%';
  const records = [
    { key, value: { page: 'home' }, timestamp: t0 },
    { key, value: { page: 'cart' }, timestamp: t0 + 1 },
    { key, value: null, timestamp: t0 + 2 },
    { key, value: { page: 'home' }, timestamp: t0 + 5 * minute },
  ];
  const query = after(await ok(api.POST('/topics/clicks/records', { body: { records } })));
  const params = { path: { key }, query };
  const { windows } = await ok(api.GET('/stores/clicks-per-minute/{key}', { params }));
  is<number[]>([t0, t0 + 5 * minute])(windows.map(({ start }) => start));
  is<boolean[]>([true, false])(windows.map(({ closed }) => closed));
  const since = t0 + minute;
  const late = await ok(api.GET('/stores/clicks-per-minute', { params: { query: { since } } }));
  is<number[][]>([[t0 + 6 * minute, 1]])(late.rows.map(({ window, value }) => [window.end, value]));

  const [visits] = (await ok(api.POST('/stores/visits/lookup', { body: { keys: [key] }, params: { query } }))).rows;
  assert(visits?.found);
  is<number[]>([t0, t0 + 5 * minute])(visits.windows.map(({ start }) => start));

  const pages = await ok(api.GET('/stores/pages', { params: { query: { ...query, prefix: JSON.stringify([key]) } } }));
  is<string[]>(['home', 'cart', 'home'])(pages.rows.map(({ value }) => value));
  assert.deepEqual(pages.rows[0]?.key, [key, t0]);
}

for (const use of [longs, blobs, notes, orders, rates, places, clicks]) await use();
